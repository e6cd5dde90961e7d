// Filters and sorts the report's table. The choices are kept in the history, so Back restores them.
{
  const PAGE = 300;
  const table = document.getElementById("students"), body = table.tBodies[0];
  const filter = document.getElementById("filter"), more = document.getElementById("more");
  const rows = [...body.rows], headings = [...table.tHead.rows[0].cells];
  const collator = new Intl.Collator(undefined, {numeric: true});
  const view = {text: "", column: -1, sign: 1, limit: PAGE, open: null, ...history.state};
  const details = [...document.querySelectorAll("details")];

  const compare = (a, b) => {
    const [first, second] = [a, b].map(row => row.cells[view.column].textContent);
    const value = text => isNaN(text) ? -1 : Number(text);
    const isNumeric = view.column >= 1 && view.column <= 3;
    return view.sign * (isNumeric ? value(first) - value(second) : collator.compare(first, second));
  };

  const draw = change => {
    history.replaceState(Object.assign(view, change), "");
    const wanted = view.text.toLowerCase();
    const matching = rows.filter(row => row.textContent.toLowerCase().includes(wanted));
    if (view.column >= 0) matching.sort(compare);
    const shown = matching.slice(0, view.limit);
    shown.forEach(row => row.hidden = false);
    body.replaceChildren(...shown);
    more.hidden = matching.length <= view.limit;
    const order = view.sign > 0 ? "ascending" : "descending";
    headings.forEach((heading, n) => heading.ariaSort = n === view.column ? order : null);
  };

  headings.forEach((heading, column) => heading.onclick = () => {
    draw({column, sign: column === view.column ? -view.sign : 1});
  });
  details.forEach((element, n) => {
    element.open = view.open?.[n] ?? element.open;
    element.ontoggle = () => {
      history.replaceState(Object.assign(view, {open: details.map(each => each.open)}), "");
    };
  });
  filter.value = view.text;
  filter.oninput = () => draw({text: filter.value});
  more.onclick = () => draw({limit: view.limit + PAGE});
  draw();
}
