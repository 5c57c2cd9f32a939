/** The fonts for what Chromium's own Open Sans lacks. Without one, text is not drawn and has the wrong size. */

const NOTO_SCRIPTS = ['arabic', 'bengali', 'devanagari', 'tamil', 'thai'];

/** WOFF2 files, by the package that holds them. */
export const FONTS: Record<string, string[]> = {
  '@librescore/fonts': ['SourceHanSansCN.min.woff2', 'SourceHanSansKR.min.woff2'],
  ...Object.fromEntries(
    NOTO_SCRIPTS.map((script) => [
      `@fontsource/noto-sans-${script}`,
      [`files/noto-sans-${script}-${script}-400-normal.woff2`],
    ]),
  ),
};
