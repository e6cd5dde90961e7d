// Makes the page equal to a new one by changing only what differs. A field that is in both stays
// the same element, so it keeps its focus, its caret and a half-composed character. An
// element with data-local was made in the browser, and stays too.
function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!old.tagName) return void (old.nodeValue = fresh.nodeValue);
  const isUsers = name => name === "open" && old.id;  // what the reader unfolded stays unfolded
  for (const {name} of [...old.attributes])
    if (!fresh.hasAttribute(name) && !isUsers(name)) old.removeAttribute(name);
  for (const {name, value} of fresh.attributes)
    if (old.getAttribute(name) !== value && !isUsers(name)) old.setAttribute(name, value);

  const key = node => node.getAttribute?.("id") ?? node.querySelector?.("input[id], textarea[id]")?.id;
  const keyed = new Map([...old.children].map(node => [key(node), node]));
  let next = old.firstChild;
  const dropUntil = end => {
    while (next !== end) {
      const node = next;
      next = node.nextSibling;
      if (!node.matches?.("[data-local]")) node.remove();
    }
  };
  for (const node of [...fresh.childNodes]) {
    const match = key(node) ? keyed.get(key(node)) : next && !key(next) && next;
    if (next && match?.parentNode === old && match.nodeName === node.nodeName) {
      dropUntil(match);
      next = match.nextSibling;
      keyed.delete(key(match));
      morph(match, node);
    } else old.insertBefore(node, next);
  }
  dropUntil(null);
}
