import type { ElementHandle, Page } from 'puppeteer-core';
import { NoElementError } from './action-targets.ts';

/** What each browser action does to its element. The functions given to `evaluate` run in the page. */

export async function submit(target: ElementHandle): Promise<void> {
  const hasForm = await target.evaluate((element) => {
    const form =
      (element as HTMLInputElement).form ?? element.closest('form') ?? element.querySelector('form');
    if (!form) return false;
    const buttons = Array.from(
      (form.getRootNode() as ParentNode).querySelectorAll<HTMLInputElement>('button, input'),
    ).filter(
      (button) => button.form === form && ['submit', 'image'].includes(button.type) && !button.disabled,
    );
    // A field named requestSubmit would hide the form's own method.
    HTMLFormElement.prototype.requestSubmit.call(
      form,
      buttons.find((button) => button === element) ?? buttons[0],
    );
    return true;
  });
  if (!hasForm) await target.press('Enter');
}

/** Replaces what the field holds. The last character is typed, for pages that listen to keys. */
export async function typeText(page: Page, target: ElementHandle, text: string): Promise<void> {
  await target.focus();
  await target.evaluate((element) => {
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
    else getSelection()?.selectAllChildren(element);
  });
  const [, pasted = '', typed = ''] = /^(.*?)([\x20-\x7e]?)$/s.exec(text) ?? [];
  if (text === '') await page.keyboard.press('Backspace');
  if (pasted) await page.keyboard.sendCharacter(pasted);
  await page.keyboard.type(typed);
}

export async function chooseOption(target: ElementHandle, text: string): Promise<void> {
  const value = await target.evaluate((element, wanted) => {
    const options = Array.from(element.querySelectorAll('option'));
    return (
      options.find((option) => option.value === wanted) ?? options.find(({ label }) => label === wanted)
    )?.value;
  }, text);
  if (value === undefined) throw new NoElementError(`the list has no option ${JSON.stringify(text)}`);
  await target.select(value);
}

export async function runScript(
  page: Page,
  target: ElementHandle | undefined,
  script: string,
  args: unknown,
): Promise<void> {
  // Compiled through the debugger, which a page's content security policy does not bind.
  await using run = await (target?.frame ?? page).evaluateHandle(
    `(async function (element, args) {\n${script}\n})`,
  );
  await run.evaluate(
    async (code, element, given) => {
      await (code as (...values: unknown[]) => unknown).call(element ?? document, element ?? document, given);
    },
    target,
    args,
  );
}

export async function dragSlider(
  page: Page,
  track: ElementHandle,
  handle: ElementHandle,
  percentage: number,
): Promise<void> {
  const isNative = await handle.evaluate((element, share) => {
    if (!(element instanceof HTMLInputElement) || element.type !== 'range') return false;
    const [min, max] = [Number(element.min || 0), Number(element.max || 100)];
    element.valueAsNumber = min + (max - min) * share;
    for (const type of ['input', 'change']) element.dispatchEvent(new Event(type, { bubbles: true }));
    return true;
  }, percentage / 100);
  if (isNative) return;
  await handle.hover();
  const box = await track.boundingBox();
  if (!box) throw new NoElementError('the slider is not visible');
  const [across, down] = box.width >= box.height ? [percentage / 100, 0.5] : [0.5, percentage / 100];
  await page.mouse.down();
  await page.mouse.move(box.x + box.width * across, box.y + box.height * down, { steps: 5 });
  await page.mouse.up();
}
