/** What a person does in the viewer. `current` gives the tab and the viewer, which are started later. */
export function visitorOf(current) {
  const texts = (selector) =>
    current().tab.$$eval(selector, (all) => all.map((one) => one.textContent.replace(/\s+/g, ' ').trim()));
  const settled = () =>
    current().tab.waitForFunction(
      () =>
        document.readyState === 'complete' &&
        !document.querySelector('[data-load], meta[http-equiv=refresh]'),
    );

  async function open(path) {
    const { tab, viewer } = current();
    const response = await tab.goto(viewer.url + path);
    await settled();
    return response.status();
  }

  async function leadingOn(action) {
    await Promise.all([current().tab.waitForNavigation(), action()]);
    await settled();
  }

  /** Gives the number of presses. */
  async function tabTo(text) {
    const { tab } = current();
    const isThere = (wanted) =>
      (document.activeElement.name || document.activeElement.textContent).includes(wanted);
    for (let presses = 1; presses <= 40; presses++) {
      await tab.keyboard.press('Tab');
      if (await tab.evaluate(isThere, text)) return presses;
    }
    throw new Error(`The Tab key does not reach ${text}`);
  }

  return {
    texts,
    open,
    leadingOn,
    tabTo,
    content: async () => (await texts('main'))[0],
    follow: (text) =>
      leadingOn(() => current().tab.click(`main :is(a, button)::-p-text(${JSON.stringify(text)})`)),
  };
}
