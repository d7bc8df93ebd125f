// Small aids for forms. Every form also works without them.
// Not a module: it must be listening before the page can be typed in or clicked.

let sentAt = -Infinity;

addEventListener("input", ({ target: { form } }) => form?.method === "post" && form.classList.add("unsaved"));

addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < 3000) return event.preventDefault(); // A double click.
  sentAt = event.timeStamp;
  event.target.classList.remove("unsaved");
});

addEventListener("beforeunload", (event) => document.querySelector("form.unsaved") && event.preventDefault());

addEventListener("click", (event) => {
  const question = event.target.dataset?.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

addEventListener("DOMContentLoaded", () => {
  // A form that came back with errors holds unsaved input too.
  for (const error of document.querySelectorAll("form .errorlist")) error.closest("form").classList.add("unsaved");
  document.querySelector("[aria-invalid]")?.focus();
});
