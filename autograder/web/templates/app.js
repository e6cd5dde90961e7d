// Sends forms without leaving the page, and gives buttons and fields the keys in their data-key.
// Keys and clicks wait in a queue until the page before them has arrived, so none is lost.
{
  const byId = id => document.getElementById(id);
  const all = selector => [...document.querySelectorAll(selector)];
  const isField = element => element.matches("input, textarea");
  const isUnsaved = () => all("[data-saved]").some(field => field.value !== field.defaultValue);
  const parse = text => new DOMParser().parseFromString(text, "text/html");
  const queue = [];
  let failed = false;

  async function enqueue(task) {
    if (queue.push(task) > 1) return;
    for (failed = false; queue.length; queue.shift()) {
      try {
        if (!failed) await queue[0]();
      } catch {
        fail("The server cannot be reached. All that was saved before is safe. Start it again, " +
             "and open the address that it prints.");
      }
    }
  }

  // Enter does not close the dialog, so that a marker in full flow cannot miss it.
  function fail(text) {
    failed = true;
    byId("failure").querySelector("p").textContent = text;
    byId("failure").showModal();
  }

  async function send(formId, action) {
    if (formId !== "mark" && isUnsaved()) await send("mark", "save");
    const form = byId(formId);
    if (failed || !form) return;
    const body = new URLSearchParams(new FormData(form));
    if (action) body.set("action", action);
    const sent = [...form.elements].filter(field => action === "add" || !field.dataset.enter);
    const values = new Map(sent.map(field => [field, field.value]));
    const response = await fetch(form.getAttribute("action"), {method: "POST", body});
    const page = parse(await response.text());
    if (response.ok) return show(page, response.url, values);
    if (response.status === 409) await reload();
    fail(page.getElementById("problem")?.textContent ?? `The server answered ${response.status}.`);
  }

  async function reload() {
    const response = await fetch(location.href);
    const values = new Map(all("[data-saved]").map(field => [field, field.value]));
    show(parse(await response.text()), location.href, values);
  }

  // Replace the page. What was typed but is not among the `sent` values stays, as does the focus.
  function show(page, address, sent) {
    const moved = address !== location.href.split("#")[0], focused = document.activeElement;
    const keepsFocus = focused.id && focused.matches(":focus-visible");
    const typed = all("input[id], textarea[id]").filter(field =>
      field.value !== (sent.get(field) ?? field.defaultValue) && !(moved && field.matches("[data-saved]")));
    const folded = all("details[id]").map(element => [element.id, element.open]);
    const codeScroll = byId("code")?.scrollTop;
    document.title = page.title;
    document.body.replaceChildren(...page.body.children);
    for (const {id, value} of typed) if (byId(id)) byId(id).value = value;
    for (const [id, open] of folded) if (byId(id)) byId(id).open = open;
    if (keepsFocus) byId(focused.id)?.focus({preventScroll: true});
    if (!moved) return byId("code")?.scrollTo(0, codeScroll);
    history.pushState(null, "", address);
    scrollTo(0, 0);
  }

  function press(key) {
    if (isField(document.activeElement)) return type(document.activeElement, key);
    const target = withKey(key);
    if (target?.matches("button")) return send(target.form.getAttribute("id"), target.value);
    target?.focus();
    if (target?.matches("summary")) target.click();
    else if (target?.id === "score") target.select();
    else target?.setSelectionRange(target.value.length, target.value.length);
  }

  function withKey(key) {
    return all("[data-key]").find(element => element.dataset.key.split(" ").includes(key));
  }

  function type(field, key) {
    const next = byId(field.dataset.enter);
    if (key === "Enter" && next && isField(next)) return next.focus();
    if (key === "Enter" || key === "Escape") {
      field.blur();
      if (key === "Enter" && next) return send("mark", next.value);
      return isUnsaved() && send("mark", "save");
    }
    const start = field.selectionStart, end = field.selectionEnd;
    if (key === "Backspace") field.setRangeText("", Math.max(0, start - (start === end)), end, "end");
    else if (key.length === 1) field.setRangeText(key, start, end, "end");
  }

  addEventListener("keydown", event => {
    const {key, target} = event;
    if (byId("failure").open) return key === "Enter" && event.preventDefault();
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const inMarkForm = target.form === byId("mark");
    const ours = isField(target)
      ? inMarkForm && (key === "Escape" || (key === "Enter" && !event.shiftKey))
      : withKey(key) && !(key === "Enter" && target.matches("a, button, summary"));
    const mustWait = queue.length && byId("mark") && (key.length === 1 || /^(Enter|Backspace)$/.test(key));
    if (!ours && !mustWait) return key === "Escape" && target.blur();
    event.preventDefault();
    if (!event.repeat || isField(target)) enqueue(() => press(key));
  });

  addEventListener("submit", event => {
    const form = event.target;
    // The report has a script of its own, which only an ordinary page load starts.
    if (form.getAttribute("method") !== "post" || byId("students")) return;
    event.preventDefault();
    if (isField(document.activeElement)) document.activeElement.blur();
    enqueue(() => send(form.getAttribute("id"), event.submitter?.value));
  });

  // The pause lets a click on a button, which sends the field too, land before the page is replaced.
  addEventListener("focusout", event => event.target.matches("[data-saved]") && setTimeout(() => {
    const isTyping = document.activeElement.matches("[data-saved]");
    if (isUnsaved() && !isTyping && !failed) enqueue(() => isUnsaved() && send("mark", "save"));
  }, 500));

  addEventListener("beforeunload", event => isUnsaved() && event.preventDefault());
  addEventListener("popstate", () => byId("students") || location.reload());

  const address = new URL(location);
  address.searchParams.delete("token");
  history.replaceState(history.state, "", address);

  // On a student's page, bring a question's code into view: at first, that of the first question.
  function showCode(question) {
    const line = all("[data-defines]").findLast(each => each.dataset.defines.split(" ").includes(question));
    byId("code").scrollTo(0, line.offsetTop - 40);
  }

  addEventListener("click", ({target}) => {
    if (!target.dataset.show) return;
    showCode(target.dataset.show);
    byId("code").scrollIntoView({block: "nearest"});
  });

  const first = document.querySelector("[data-show]");
  if (first) showCode(first.dataset.show);
}
