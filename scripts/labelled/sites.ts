import { join } from 'node:path';

/** A site in a folder. `content`, less `except`, selects its true main text. */
export interface Site {
  name: string;
  /** The packages of Debian 12 that carry it. */
  packages?: string[];
  /** The kind of its pages, if they are no documentation. */
  kind?: string;
  root: string;
  start?: string;
  content: string;
  except?: string;
}

/** The selectors pick what each manual's generator marks as content. */
const SCORED: Site[] = [
  {
    name: 'python',
    packages: ['python3.11-doc'],
    root: 'sites/usr/share/doc/python3.11/html',
    start: 'index.html',
    content: 'div.body[role=main]',
  },
  {
    name: 'postgresql',
    packages: ['postgresql-doc-15'],
    root: 'sites/usr/share/doc/postgresql-doc-15/html',
    start: 'index.html',
    content: 'body > div:not(.navheader):not(.navfooter)',
  },
  {
    name: 'apache',
    packages: ['apache2-doc'],
    root: 'sites/usr/share/doc/apache2-doc/manual',
    start: 'en/index.html',
    content: '#page-content',
    except: '#quickview, .toplang, div.top',
  },
  {
    name: 'sqlite',
    packages: ['sqlite3-doc'],
    root: 'sites/usr/share/doc/sqlite3',
    start: 'index.html',
    content: 'body',
    except: '.nosearch',
  },
  {
    name: 'cppreference',
    packages: ['cppreference-doc-en-html'],
    root: 'sites/usr/share/cppreference/doc/html',
    start: 'en/index.html',
    content: '#mw-content-text',
    except: '.t-navbar',
  },
  {
    name: 'gimp-ja',
    packages: ['gimp-help-ja', 'gimp-help-common'],
    root: 'sites/usr/share/gimp/2.0/help/ja',
    start: 'index.html',
    content: 'body > div:not(.navheader):not(.navfooter)',
  },
  {
    name: 'jlha-ja',
    packages: ['libjlha-java-doc-ja'],
    root: 'sites/usr/share/doc/libjlha-java-doc-ja/api',
    start: 'index.html',
    content: 'main',
  },
  {
    name: 'openjdk',
    packages: ['openjdk-17-doc'],
    root: 'sites/usr/share/doc/openjdk-17-jre-headless/api',
    start: 'index.html',
    content: 'main',
  },
];

/** Model-labelled. */
const TRAINING_ONLY: Site[] = [
  {
    name: 'debian-handbook',
    packages: ['debian-handbook'],
    root: 'training-sites/usr/share/doc/debian-handbook/html/ru-RU',
    start: 'index.html',
    content: 'body > div:not(#banner)',
  },
  {
    name: 'django',
    packages: ['python-django-doc'],
    root: 'training-sites/usr/share/doc/python-django-doc/html',
    start: 'index.html',
    content: '#yui-main',
  },
  {
    name: 'erlang',
    packages: ['erlang-doc'],
    root: 'training-sites/usr/share/doc/erlang-doc',
    content: '#content',
    except: '.footer',
  },
  {
    name: 'exim',
    packages: ['exim4-doc-html'],
    root: 'training-sites/usr/share/doc/exim4-doc-html/spec_html',
    content: '#chapter',
  },
  {
    name: 'ghc',
    packages: ['ghc-doc'],
    root: 'training-sites/usr/share/doc/ghc-doc/html/libraries/base-4.15.1.0',
    content: '#content',
  },
  {
    name: 'gio',
    packages: ['libglib2.0-doc'],
    root: 'training-sites/usr/share/gtk-doc/html/gio',
    start: 'index.html',
    content: 'body',
    except: 'table.navigation, div.footer',
  },
  {
    name: 'git',
    packages: ['git-doc'],
    root: 'training-sites/usr/share/doc/git-doc',
    content: 'body',
    except: '#footer',
  },
  {
    name: 'jsoncpp',
    packages: ['libjsoncpp-doc'],
    root: 'training-sites/usr/share/doc/libjsoncpp-doc',
    start: 'index.html',
    content: 'body',
    except: '#top, .summary, .footer',
  },
  {
    name: 'mkdocs',
    packages: ['mkdocs-doc'],
    root: 'training-sites/usr/share/doc/mkdocs/html',
    start: 'index.html',
    content: '[role=main]',
  },
  {
    name: 'nodejs',
    packages: ['nodejs-doc'],
    root: 'training-sites/usr/share/doc/nodejs/api',
    content: '#apicontent',
  },
  {
    name: 'attrs',
    packages: ['python-attr-doc'],
    root: 'training-sites/usr/share/doc/python-attr-doc/html',
    start: 'index.html',
    content: '[role=main]',
  },
  {
    name: 'octave',
    packages: ['octave-doc'],
    root: 'training-sites/usr/share/doc/octave/octave.html',
    start: 'index.html',
    content: 'body:has(div.header)',
    except: 'div.header',
  },
  {
    name: 'booksamillion',
    kind: 'product',
    root: 'swde-sample/book-booksamillion',
    content: '#content > .details',
    except: '.cart-btn-large, .wish-btn-large, .join-now, .also-avail, .sub-right > :not(.overview-details)',
  },
  {
    name: 'beachaudio',
    kind: 'product',
    root: 'swde-sample/camera-beachaudio',
    content: '#main-itemtemplate',
    except: '.navlinks, .read, .checkbox, form[name=options_form]',
  },
];

/** These manuals are not trained on, and were not looked at while the model was tuned. */
export const HELD_OUT_SITES = ['sqlite', 'gimp-ja', 'openjdk'];

function within(data: string, sites: Site[]): Site[] {
  return sites.map((site) => ({ ...site, root: join(data, site.root) }));
}

/** The eight manuals that are scored, with their roots in the folder of data sets. */
export function readSites(data: string): Site[] {
  return within(data, SCORED);
}

export function trainingSites(data: string): Site[] {
  return within(data, [...SCORED, ...TRAINING_ONLY]).filter(({ name }) => !HELD_OUT_SITES.includes(name));
}
