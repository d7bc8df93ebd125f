addEventListener("click", async ({ target }) => {
  if (!target.dataset?.copy) return;
  const source = document.getElementById(target.dataset.copy);
  source.select();
  await navigator.clipboard.writeText(source.value);
  target.textContent = "Copied";
});
