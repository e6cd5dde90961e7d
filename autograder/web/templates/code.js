// On a student's page: bring a question's code into view, and open the form for a line's comment.
{
  const code = () => document.getElementById("code");

  function showCode(question) {
    const lines = [...document.querySelectorAll("[data-defines]")];
    const line = lines.findLast(each => each.dataset.defines.split(" ").includes(question));
    code().scrollTo(0, line.offsetTop - 40);
  }

  function openComment(line) {
    const id = `comment-${line.id}`;
    if (!document.getElementById(id)) {
      const form = document.getElementById("line-comment").content.firstElementChild.cloneNode(true);
      const {label, number, comment = ""} = line.dataset, fields = form.elements;
      [form.id, fields.text.id] = [`form-${line.id}`, id];
      [fields.label.value, fields.line.value] = [label, number];
      fields.shown.value = fields.text.defaultValue = comment;
      line.after(form);
    }
    document.getElementById(id).focus();
  }

  addEventListener("click", ({target}) => {
    if (target.dataset.show) {
      showCode(target.dataset.show);
      code().scrollIntoView({block: "nearest"});
    }
    const line = target.closest("#code [data-number]");
    if (line && getSelection().isCollapsed) openComment(line);
  });

  addEventListener("keydown", event => {
    if (event.key !== "Enter" || !event.target.matches("#code [data-number]")) return;
    event.preventDefault();
    openComment(event.target);
  });

  const first = document.querySelector("[data-show]");
  if (first) showCode(first.dataset.show);
}
