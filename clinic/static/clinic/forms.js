// Small aids for forms. Every form also works without them.

// A form that came back with errors holds unsaved input too.
const unsaved = new Set([...document.querySelectorAll(".errorlist")].map((error) => error.closest("form")));
let sentAt = -Infinity;

export const hasUnsavedInput = () => unsaved.size > 0;

addEventListener("input", ({ target: { form } }) => form?.method === "post" && unsaved.add(form));

addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < 3000) return event.preventDefault(); // A double click.
  sentAt = event.timeStamp;
  unsaved.delete(event.target);
});

addEventListener("signed-out", () => unsaved.clear());
addEventListener("beforeunload", (event) => hasUnsavedInput() && event.preventDefault());

addEventListener("click", async (event) => {
  const { confirm: question, copy } = event.target.dataset ?? {};
  if (question && !confirm(question)) event.preventDefault();
  if (copy) {
    const source = document.getElementById(copy);
    source.select();
    await navigator.clipboard.writeText(source.value);
    event.target.textContent = "Copied";
  }
});

document.querySelector("[aria-invalid]")?.focus();
