const PROGRESS_MS = 2000;

/** Says now and then how far a copy is. */
export function fileProgress(): (done: number, files: number) => void {
  let shownAt = Date.now();
  return (done, files) => {
    if (Date.now() - shownAt < PROGRESS_MS) return;
    shownAt = Date.now();
    console.error(`${done} of ${files} files`);
  };
}
