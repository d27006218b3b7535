// Every page works without this file, but for the sign-in link and the keys.
"use strict";

// A sign-in link keeps its secret in the fragment, and only a POST spends it.
function signInByLink() {
  const form = document.getElementById("signin");
  if (!form || location.hash.length < 2) return;
  form.elements.token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
  if ("unattended" in form.dataset) form.requestSubmit();
}
signInByLink();
addEventListener("hashchange", signInByLink);

// A key only moves the focus. It takes Enter to decide, so no slip of one finger moves money.
addEventListener("keydown", (event) => {
  const focused = document.activeElement;
  const cards = [...document.querySelectorAll("article")];
  const current = focused.closest("article");
  if (event.key === "Escape") return current?.focus();
  if (event.ctrlKey || event.metaKey || event.altKey || focused.matches("input, textarea, select") || !cards.length) return;

  const step = { j: 1, k: -1 }[event.key];
  if (step) {
    const next = cards[current ? cards.indexOf(current) + step : 0];
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "start" });
    return;
  }
  const control = [...(current ?? cards[0]).querySelectorAll("[data-key]")].find((c) => c.dataset.key === event.key);
  if (control) {
    event.preventDefault();
    control.focus();
  }
});

// A second click would show the refusal of a repeat, in place of the first one's result.
let sent = false;
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (sent) return event.preventDefault();
  sent = true;
  event.submitter?.setAttribute("aria-busy", "true");
  setTimeout(() => {
    sent = false;
    event.submitter?.removeAttribute("aria-busy");
  }, 5000);
});

document.querySelector(".side nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
