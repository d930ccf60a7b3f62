// What this browser remembers: its theme and the home it last showed.

export function recall(name) {
  try {
    return localStorage.getItem(`homewatt.${name}`);
  } catch {
    return null; // storage is blocked
  }
}

export function remember(name, value) {
  try {
    localStorage.setItem(`homewatt.${name}`, value);
  } catch {
    // The choice then lasts until the page is reloaded.
  }
}

export function applyTheme(theme = recall("theme") ?? "auto") {
  document.documentElement.dataset.theme = theme;
  dispatchEvent(new Event("theme-changed"));
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => dispatchEvent(new Event("theme-changed")));
