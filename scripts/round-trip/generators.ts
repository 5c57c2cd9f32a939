/** How each generator is given the articles. Line numbers are on wherever it has them. */
import { ARTICLES, type Article } from './articles.ts';

export interface Generator {
  /** By path. */
  files: Record<string, string>;
  /** The folder that the pictures go into. */
  pictures: string;
  /** Run in the folder of the files. They leave the site in `out`. */
  commands: string[][];
}

const FORMULA = /```[\s\S]*?```|\$\$\n(.+)\n\$\$|\$([^$\n]+)\$/g;
const LINKS = ARTICLES.map(({ name, title }) => `- [${title}](${name}.md)`).join('\n');

function pages(folder: string, write: (article: Article) => string): Record<string, string> {
  return Object.fromEntries(ARTICLES.map((article) => [`${folder}${article.name}.md`, write(article)]));
}

function headed({ title, body }: Article): string {
  return `# ${title}\n\n${body}`;
}

function withFormulas(body: string, write: (tex: string, isDisplayed: boolean) => string): string {
  return body.replace(FORMULA, (whole, displayed, inline) => {
    const tex = displayed ?? inline;
    return tex === undefined ? whole : write(tex, displayed !== undefined);
  });
}

const vitepress: Generator = {
  files: {
    ...pages('', headed),
    'index.md': `# Notes\n\n${LINKS}\n`,
    '.vitepress/config.mjs': `import footnote from 'markdown-it-footnote';
export default {
  title: 'Notes',
  outDir: 'out',
  markdown: { math: true, lineNumbers: true, config: (md) => md.use(footnote) },
  vite: { build: { assetsInlineLimit: 0 } },
  themeConfig: { sidebar: ${JSON.stringify(ARTICLES.map(({ name, title }) => ({ text: title, link: `/${name}` })))} },
};`,
  },
  pictures: '',
  commands: [['node_modules/.bin/vitepress', 'build']],
};

const sphinx: Generator = {
  files: {
    ...pages('', ({ title, body }) =>
      headed({ name: '', title, body: body.replace(/^```(\w+)$/gm, '```{code-block} $1\n:linenos:') }),
    ),
    'index.md': `# Notes\n\n\`\`\`{toctree}\n${ARTICLES.map(({ name }) => name).join('\n')}\n\`\`\`\n`,
    'conf.py': `project = 'Notes'
extensions = ['myst_parser']
myst_enable_extensions = ['dollarmath', 'strikethrough']
mathjax_path = 'mathjax.js'
html_copy_source = False
`,
  },
  pictures: '',
  commands: [['sphinx-build', '-q', '.', 'out']],
};

const mkdocs: Generator = {
  files: {
    ...pages('docs/', headed),
    'docs/index.md': `# Notes\n\n${LINKS}\n`,
    'mkdocs.yml': `site_name: Notes
site_dir: out
theme: { name: material, font: false }
extra_javascript: [mathjax.js]
markdown_extensions:
  - footnotes
  - toc: { permalink: true }
  - pymdownx.arithmatex: { generic: true }
  - pymdownx.highlight: { linenums: true, pygments_lang_class: true }
  - pymdownx.superfences
  - pymdownx.tilde
`,
  },
  pictures: 'docs/',
  commands: [['mkdocs', 'build', '--quiet']],
};

/** Hugo has no theme of its own, and before version 0.122 it needs a shortcode to leave TeX alone. */
const hugo: Generator = {
  files: {
    ...pages('content/', ({ title, body }) => {
      const text = withFormulas(
        body,
        (tex, isDisplayed) => `{{< tex >}}${isDisplayed ? `$$${tex}$$` : `\\(${tex}\\)`}{{< /tex >}}`,
      );
      return `---\ntitle: ${title}\n---\n${text}`;
    }),
    'config.toml': `title = 'Notes'
publishDir = 'out'
uglyURLs = true
disableKinds = ['taxonomy', 'term', 'RSS', 'sitemap']
[markup.highlight]
lineNos = true
lineNumbersInTable = false
`,
    'layouts/shortcodes/tex.html': '{{ .Inner | htmlEscape | safeHTML }}',
    'layouts/_default/baseof.html': `<!doctype html><meta charset="utf-8"><title>{{ .Title }} | Notes</title>
<script defer src="/katex/auto-render.js"></script>
<nav>{{ range site.RegularPages }}<a href="{{ .RelPermalink }}">{{ .Title }}</a> {{ end }}</nav>
{{ block "main" . }}{{ end }}<footer>Made with Hugo</footer>`,
    'layouts/_default/single.html':
      '{{ define "main" }}<article><h1>{{ .Title }}</h1>{{ .Content }}</article>{{ end }}',
    'layouts/index.html': '{{ define "main" }}<h1>Notes</h1>{{ end }}',
  },
  pictures: 'static/',
  commands: [['hugo', '--quiet']],
};

const jekyll: Generator = {
  files: {
    ...pages('', ({ title, body }) => {
      const text = withFormulas(body, (tex, isDisplayed) => (isDisplayed ? `$$\n${tex}\n$$` : `$$${tex}$$`));
      return `---\nlayout: page\ntitle: ${title}\n---\n${text}`;
    }),
    'index.md': '---\nlayout: home\n---\n',
    '_config.yml': `title: Notes
theme: minima
destination: out
kramdown: { syntax_highlighter_opts: { block: { line_numbers: true } } }
`,
  },
  pictures: '',
  commands: [['jekyll', 'build', '--quiet']],
};

const pandoc: Generator = {
  files: {
    ...pages(
      '',
      ({ title, body }) =>
        `---\ntitle: ${title}\n---\n${body.replace(/^```(\w+)$/gm, '```{.$1 .numberLines}')}`,
    ),
    'index.md': `---\ntitle: Notes\n---\n${LINKS.replaceAll('.md', '.html')}\n`,
  },
  pictures: 'out/',
  commands: ['index', ...ARTICLES.map(({ name }) => name)].map((name) =>
    `pandoc --from markdown-implicit_figures --standalone --toc --mathml ${name}.md --output out/${name}.html`.split(
      ' ',
    ),
  ),
};

export const GENERATORS: Record<string, Generator> = { vitepress, sphinx, mkdocs, hugo, jekyll, pandoc };
