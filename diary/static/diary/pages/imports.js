// Follows an import that the worker is running, and says why an upload takes a while.
const MAX_BYTES = Number(document.querySelector("[data-max-bytes]")?.dataset.maxBytes);

async function follow() {
  const response = await fetch(location.href).catch(() => null);
  const page = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html");
  const progress = page && page.querySelector("progress");
  if (response && !progress) return location.reload();
  if (progress) document.querySelector("progress").replaceWith(progress);
  setTimeout(follow, 1000);
}

if (document.querySelector("progress")) setTimeout(follow, 700);

const upload = document.querySelector("form[data-max-bytes]");
upload?.addEventListener("change", ({ target }) => target.setCustomValidity(target.files[0]?.size > MAX_BYTES ? upload.dataset.tooLarge : ""));
upload?.addEventListener("submit", ({ submitter }) => (submitter.textContent = upload.dataset.busy));
