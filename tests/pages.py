"""Questions to ask of a page in real Chromium."""

_IN_VIEW = """(node) => {
  const box = node.getClientRects()[0];
  const at = (x) => node.contains(document.elementFromPoint(x, box.top + Math.min(box.height / 2, 10)));
  return at(box.left + 4) && at(box.right - 4);
}"""

_CLIPPED = """(scrolls) => [...document.querySelectorAll("html, body *")].filter((node) => {
  if (!node.checkVisibility() || node.closest(scrolls) || node.matches("input, select")) return false;
  const box = node.getBoundingClientRect();
  const overflows = node.clientWidth > 0 && node.scrollWidth > node.clientWidth + 1;
  return overflows || box.left < 0 || box.right > innerWidth + 1;
}).map((node) => node.outerHTML.slice(0, 80))"""

# The ratio is WCAG 2's. Each text is measured against the backgrounds below it, blended.
_FAINT = """() => {
  const rgba = (colour) => [...colour.match(/[\\d.]+/g).map(Number), 1].slice(0, 4);
  const over = (top, below) => below.map((value, i) => top[i] * top[3] + value * (1 - top[3]));
  const ground = (node) =>
    node ? over(rgba(getComputedStyle(node).backgroundColor), ground(node.parentElement)) : [255, 255, 255];
  const opacity = (node) => (node ? getComputedStyle(node).opacity * opacity(node.parentElement) : 1);
  const linear = (value) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const found = new Set();
  for (const node of [...document.querySelectorAll("body *")].filter((each) => each.checkVisibility())) {
    const hasText = [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
    const parts = [hasText || node.matches("select"), node.placeholder, node.dataset.n];
    for (const part of [null, "::placeholder", "::before"].filter((_, i) => parts[i])) {
      const [r, g, b, alpha] = rgba(getComputedStyle(node, part).color);
      const [x, y] = [over([r, g, b, alpha * opacity(node)], ground(node)), ground(node)].map(light);
      const ratio = Math.max(x / y, y / x);
      if (ratio < 4.5) found.add(`${node.localName}.${node.className}${part ?? ""} ${ratio.toFixed(2)}`);
    }
  }
  return [...found];
}"""


def in_view(page, selector) -> bool:
    """Whether the first line of an element is on the screen, with nothing over either end of it."""
    return page.locator(selector).first.evaluate(_IN_VIEW)


def clipped(page, scrolls="none") -> list[str]:
    """The elements that are cut off or leave the screen, outside the one that is meant to scroll sideways."""
    return page.evaluate(_CLIPPED, scrolls)


def faint(page) -> list[str]:
    """The kinds of text with a contrast below 4.5 to 1, in either theme."""
    found = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        found += [f"{scheme}: {each}" for each in page.evaluate(_FAINT)]
    return found


def _navigate(page, script):
    page.evaluate(f"new Promise((done) => {{ addEventListener('hashchange', () => done()); {script} }})")


def set_hash(page, fragment):
    _navigate(page, f"location.hash = {fragment!r}")


def assert_history(page, actions, observe):
    """Each action changes what is observed. Back, Forward and reload then bring each state back."""
    states = [observe(page)]
    for action in actions:
        action()
        states.append(observe(page))
        assert states[-1] != states[-2]
    for state in reversed(states[:-1]):
        _navigate(page, "history.back()")
        assert observe(page) == state
    for state in states[1:]:
        _navigate(page, "history.forward()")
        assert observe(page) == state
        page.reload()
        assert observe(page) == state
