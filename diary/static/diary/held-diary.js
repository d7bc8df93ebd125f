// After a restore, the diary that this device holds may be the only copy.
document.getElementById("held-diary").hidden = !localStorage.getItem("owner");
