// Sends forms without leaving the page, and gives buttons and fields the keys in their data-key.
//
// Commands (keys and clicks) wait in a queue until the page before them has arrived. Typing never
// waits: text goes straight into its field, and the next command of that form takes it along.
{
  const byId = id => document.getElementById(id);
  const all = selector => [...document.querySelectorAll(selector)];
  const TEXT_FIELD = "form :is(textarea, input:not([type]))[id]";
  const isField = element => element.matches("textarea, select, input:not([type=checkbox])");
  const parse = text => new DOMParser().parseFromString(text, "text/html");
  const formOf = element => element.form?.getAttribute("id");
  const withKey = key => all("[data-key]").find(each => each.dataset.key.split(" ").includes(key));
  const queue = [];
  // The edits that no command has taken yet, by field id: the text now, and what it started from.
  const edits = new Map();
  class Refusal extends Error {}
  class Conflict extends Refusal {}

  function takeEdits(formId) {
    const own = [...edits].filter(([, edit]) => edit.formId === formId);
    for (const [id, {isSaved}] of own) {
      edits.delete(id);
      if (!isSaved && byId(id)?.defaultValue === "") byId(id).value = "";  // ready for the next entry
    }
    return new Map(own);
  }

  // Text may have been typed before the page that it is meant for had arrived. It then follows
  // what that page has in the field.
  function rebased({base, value}, field) {
    const saved = field.defaultValue;
    if (!field.matches("textarea") || saved === base.trim() || !value.startsWith(base)) return value;
    return saved + (saved && !base ? " " : "") + value.slice(base.length);
  }

  async function enqueue(run, typed = new Map()) {
    if (queue.push({run, typed}) > 1) return;
    document.documentElement.ariaBusy = true;
    try {
      for (; queue.length; queue.shift()) await queue[0].run();
      refillFields();
    } catch (error) {
      fail(error);
    }
    document.documentElement.ariaBusy = null;
  }

  // Once no command waits, each field shows what the server has, and what has been typed since.
  function refillFields() {
    for (const [id, edit] of edits)
      if (!byId(id) && edit.isSaved && edit.value) throw new Refusal("This had nowhere to go.");
    for (const field of all(TEXT_FIELD)) {
      const edit = edits.get(field.id), value = edit ? rebased(edit, field) : field.defaultValue;
      if (edit) Object.assign(edit, {value, base: field.defaultValue});
      if (field.value !== value) field.value = value;
    }
  }

  // Drop the commands that wait, and show all that was typed. The focus goes to that text, so that
  // a marker in full flow neither loses the rest of a sentence nor closes the dialog by accident.
  function fail(error) {
    const typed = [...queue.map(command => command.typed), edits].flatMap(each => [...each.values()]);
    const kept = error instanceof Conflict ? [] : [...queue[0]?.typed ?? []];
    const text = typed.filter(edit => edit.isSaved).map(edit => edit.value).filter(Boolean).join("\n");
    queue.length = 0;
    for (const [id, edit] of edits) if (edit.isSaved) edits.delete(id);
    for (const [id, edit] of kept) if (byId(id)) edits.set(id, edit);
    refillFields();
    byId("failure").querySelector("p").textContent = error instanceof Refusal ? error.message :
      "The server cannot be reached. All that was saved before is safe. When it runs again, open your link.";
    byId("unsaved").value = text;
    byId("unsaved").parentNode.hidden = !text;
    byId("failure").showModal();
  }

  async function send(form, action, typed) {
    if (!form) {
      if (typed.size) throw new Refusal("The page had changed before this could be sent.");
      return;
    }
    const data = new FormData(form);
    for (const field of all(TEXT_FIELD).filter(each => each.form === form))
      data.set(field.name, typed.has(field.id) ? rebased(typed.get(field.id), field) : field.defaultValue);
    if (action) data.set("action", action);
    const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
    const response = await fetch(form.getAttribute("action"), {method: "POST", body});
    const page = parse(await response.text());
    if (response.ok) return show(page);
    const problem = page.getElementById("problem")?.textContent ?? `The server answered ${response.status}.`;
    if (response.status !== 409) throw new Refusal(problem);
    show(parse(await (await fetch(location.href)).text()));
    throw new Conflict(problem);
  }

  const addressOf = page => page.getElementById("messages")?.dataset.address;

  function show(page) {
    const address = addressOf(page), moved = address !== addressOf(document);
    // The report has a script of its own, which only an ordinary page load starts.
    if (page.getElementById("students")) return leave(address);
    const focused = document.activeElement.id;
    document.title = page.title;
    morph(document.body, page.body);
    if (document.activeElement === document.body) byId(focused)?.focus({preventScroll: true});
    if (!moved) return;
    document.querySelector("a[download]")?.click();
    history.pushState(null, "", address);
    scrollTo(0, 0);
  }

  function leave(address) {
    queue.splice(1);
    queue[0].isLeaving = true;
    location.assign(address);
    return new Promise(resolve => setTimeout(resolve));
  }

  // Take what has been typed for a button's form. If it leads to another answer, typing starts afresh.
  function takeFor(button, formId = button && formOf(button)) {
    if (button?.matches("[data-moves]")) for (const field of all("[data-saved]")) field.value = "";
    return takeEdits(formId);
  }

  function submit(formId, button, action = button?.value) {
    const typed = takeFor(button, formId);
    enqueue(() => send(byId(formId), action, typed), typed);
  }

  function press(key) {
    const target = withKey(key);
    if (!target || target.matches("button, a")) {
      const typed = takeFor(target);
      return enqueue(() => {  // the key means what it means on the page that has arrived by then
        const now = withKey(key)?.closest("button, a");
        return now?.href ? leave(now.href) : send(now?.form, now?.value, typed);
      }, typed);
    }
    target.focus();
    if (target.matches("summary")) target.click();
    else if (target.matches("input")) target.select();
    else target.setSelectionRange(target.value.length, target.value.length);
  }

  // Enter leads on to the field or button in data-enter. Otherwise it ends the typing, as Escape does.
  function leaveField(field, key) {
    const next = key === "Enter" && byId(field.dataset.enter);
    if (next && isField(next)) return next.focus();
    field.blur();
    if (next) submit(formOf(next), next);
  }

  addEventListener("keydown", event => {
    // A closed dialog keeps the focus until the next frame.
    const {key} = event, target = event.target.closest("dialog:not([open])") ? document.body : event.target;
    if (byId("failure").open) return !isField(target) && /^(Enter| )$/.test(key) && event.preventDefault();
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (isField(target)) {
      const ends = key === "Escape" || (key === "Enter" && !event.shiftKey && "enter" in target.dataset);
      if (!ends) return;
      event.preventDefault();
      return leaveField(target, key);
    }
    // While a page is on its way, a key may be for a button that only that page has.
    const isOurs = withKey(key) || (queue.length && /^\S$/.test(key));
    if (!isOurs || (key === "Enter" && target.matches("a, button, summary"))) return;
    event.preventDefault();
    if (!event.repeat) press(key);
  });

  for (const type of ["beforeinput", "input"]) addEventListener(type, ({target: field}) => {
    if (!field.matches(TEXT_FIELD)) return;
    const {id, value} = field, isSaved = field.matches("[data-saved]");
    edits.set(id, {base: value, ...edits.get(id), value, formId: formOf(field), isSaved});
  });

  // A mark's score and comment are saved as soon as the marker leaves the field.
  addEventListener("focusout", ({target}) => {
    const isStillHere = document.activeElement === target;  // only the window has lost the focus
    if (!isStillHere && target.matches("[data-saved=leaving]") && edits.has(target.id))
      submit(formOf(target), null, "save");
  });

  addEventListener("reset", ({target}) => {
    takeEdits(target.getAttribute("id"));
    target.remove();
  });

  addEventListener("submit", event => {
    if (event.target.getAttribute("method") !== "post" || byId("students")) return;
    event.preventDefault();
    document.activeElement.blur();
    delete event.target.dataset.local;
    submit(event.target.getAttribute("id"), event.submitter);
  });

  addEventListener("click", event => {
    const link = event.target.closest("a[href]:not([download])");
    if (link && queue.length && !(event.ctrlKey || event.metaKey)) {
      const {href} = link;
      event.preventDefault();
      enqueue(() => leave(href));
    }
  });

  addEventListener("beforeunload", event => {
    const isSending = queue.length && !queue[0].isLeaving;
    if (isSending || [...edits.values()].some(edit => edit.isSaved && edit.value !== edit.base))
      event.preventDefault();
  });

  addEventListener("popstate", () => {
    const {pathname, search} = new URL(addressOf(document) ?? "", location);
    if (location.pathname + location.search !== pathname + search) location.reload();
  });

  // The token leaves the address, so that it is not copied by accident, and the marker's name joins it.
  history.replaceState(history.state, "", (addressOf(document) ?? location.pathname) + location.hash);
}
