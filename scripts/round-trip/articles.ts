/** The Markdown that goes in. Each article has prose of its own, and its own turn of the formulas, code and tables. */

export interface Article {
  name: string;
  title: string;
  /** Without the headline. Formulas stand between dollars. */
  body: string;
}

interface Wording {
  name: string;
  title: string;
  sections: [string, string, string];
  /** `@` is where a formula, a note's mark or struck text goes. */
  paragraphs: [intro: string, formula: string, code: string, price: string, end: string];
  notes: [string, string];
  alt: string;
  table: [string, string, string];
  items: [string, string];
  oldPrice: string;
}

const WORDINGS: Wording[] = [
  {
    name: 'waves',
    title: 'The energy of a wave',
    sections: ['Theory', 'A short program', 'Readings'],
    paragraphs: [
      'A wave carries energy across the sea, although the water itself hardly travels at all.@ The harbour office has measured this at the outer wall since the spring, and these pages explain **how** it is done.',
      'For a wave in deep water we begin with @ and sum over the whole record, which gives the following result.',
      'The program below reads one day of measurements. Call `summarise()` once an hour, and keep what it prints.',
      'A printed copy of the tables now costs @ 12 € at the office, and members of the club pay nothing for it.',
      'The figures agree with those of the buoy to within a few percent,@ so we mean to keep the method for another year.',
    ],
    notes: [
      'Floating gulls show this well: they rise and fall in one place.',
      'The buoy lies two miles out, and was last checked in *March*.',
    ],
    alt: 'Wave heights over one day',
    table: ['Gauge', 'Height', 'Period'],
    items: ['Clean the sensor before each season.', 'Note the time of every reading.'],
    oldPrice: '18 €',
  },
  {
    name: 'brot',
    title: 'Wie Sauerteig wächst',
    sections: ['Das Modell', 'Die Rechnung', 'Messwerte'],
    paragraphs: [
      'Ein Sauerteig verdoppelt sich bei Wärme in wenigen Stunden, im Kühlschrank braucht er dafür mehrere Tage.@ Wir haben das über den Winter gemessen und beschreiben hier, **warum** es so ist.',
      'Für die ersten Stunden genügt der Ansatz @ und über den ganzen Tag ergibt sich daraus dieser Ausdruck.',
      'Das folgende Programm wertet die Messreihe aus. Die Funktion `summarise()` gibt für jedes Glas eine Zeile zurück.',
      'Der Backkurs am Samstag kostet jetzt @ 35 € für Erwachsene, und Kinder dürfen ohne Gebühr zusehen.',
      'Roggen ging in allen Versuchen schneller auf als Weizen,@ deshalb empfehlen wir ihn für den ersten Versuch.',
    ],
    notes: [
      'Gemessen wurde die Höhe im Glas, nicht das Gewicht.',
      'Das Mehl stammte jedes Mal aus *derselben* Mühle.',
    ],
    alt: 'Drei Gläser nach zwölf Stunden',
    table: ['Mehl', 'Höhe', 'Dauer'],
    items: ['Das Glas vorher heiß ausspülen.', 'Jeden Morgen zur gleichen Zeit füttern.'],
    oldPrice: '49 €',
  },
  {
    name: 'furiko',
    title: '振り子で重力を測る',
    sections: ['原理', 'プログラム', '測定結果'],
    paragraphs: [
      '糸とおもりがあれば、教室でも重力加速度をかなり正確に測ることができます。@ このページでは、昨年の授業で行った実験の手順と結果をまとめます。',
      '振れ幅が小さいときは @ が成り立ち、何度も測った値をまとめると次の式になります。',
      '次のプログラムは記録を読み込みます。測定が終わるたびに `summarise()` を呼び出してください。',
      '実験セットの価格は @ 1,800円 になりました。学校でまとめて注文する場合は送料がかかりません。',
      '得られた値は理科年表の値とよく一致しました。@ 来年は糸をもっと長くして、同じ実験を繰り返す予定です。',
    ],
    notes: ['おもりには釣り用の鉛を使いました。', '差はどの班でも一パーセント以内でした。'],
    alt: '実験装置の写真',
    table: ['班', '長さ', '周期'],
    items: ['糸の長さはおもりの中心まで測ります。', '十往復の時間を三回ずつ記録します。'],
    oldPrice: '2,400円',
  },
  {
    name: 'most',
    title: 'Прогиб деревянного моста',
    sections: ['Расчёт', 'Программа', 'Измерения'],
    paragraphs: [
      'Старый мост через реку заметно прогибается, когда по нему проезжает трактор с прицепом.@ Осенью мы измерили прогиб и теперь объясняем, **насколько** это опасно.',
      'Для одной балки достаточно взять @ а для всего пролёта получается следующее выражение.',
      'Программа ниже обрабатывает журнал измерений. Функцию `summarise()` нужно вызывать после каждого проезда.',
      'Печатный отчёт теперь стоит @ 300 ₽ в сельской библиотеке, а школьникам его выдают бесплатно.',
      'Все значения оказались ниже допустимых,@ поэтому ремонт можно отложить до следующего лета.',
    ],
    notes: ['Вместе с грузом он весит около шести тонн.', 'Запас составил *не меньше* трети.'],
    alt: 'Схема пролёта с датчиками',
    table: ['Балка', 'Прогиб', 'Нагрузка'],
    items: ['Закрепите рейку в середине пролёта.', 'Повторите каждый замер дважды.'],
    oldPrice: '450 ₽',
  },
];

const INLINE_FORMULAS = [
  String.raw`E = \frac{1}{8} \rho g H^2`,
  String.raw`h_t = h_0 e^{k t}`,
  String.raw`T = 2 \pi \sqrt{l / g}`,
  String.raw`w_1 < w_{\max}`,
];

const DISPLAYED_FORMULAS = [
  String.raw`\bar{E} = \frac{1}{n} \sum_{i=1}^{n} E_i`,
  String.raw`H = \int_0^{24} h_t \, dt`,
  String.raw`g = \frac{4 \pi^2 l}{T^2}`,
  String.raw`\begin{pmatrix} a & b \\ c & d \end{pmatrix} x = \lambda x`,
];

const LISTINGS = [
  [
    'python',
    'def summarise(rows):\n    """One line for each gauge."""\n    for name, values in rows:\n\n        print(name, sum(values) / len(values))  # mean',
  ],
  [
    'javascript',
    "const top = rows.filter((row) => row.height > 2 && row.name !== '<none>');\nfor (const { name } of top) {\n  console.log(name, 1);\n}",
  ],
  ['bash', 'for file in data/*.csv; do\n  sort -k2 "$file" | head -n 3 > "$file.top"\ndone'],
  ['c', '#include <stdio.h>\n\nint main(void) {\n    printf("%d\\n", 42);\n    return 0;\n}'],
  ['sql', "SELECT name, avg(height)\nFROM readings\nWHERE day = '2024-03-01'\nGROUP BY 1;"],
  ['yaml', 'gauges:\n  - name: north\n    every: 60\n  - name: south'],
];

function articleOf(wording: Wording, index: number): Article {
  const { name, title, sections, paragraphs, notes, alt, table, items, oldPrice } = wording;
  const fence = (turn: number): string => `\`\`\`${LISTINGS[turn % LISTINGS.length]?.join('\n')}\n\`\`\``;
  const filled = (paragraph: string, part: string): string => paragraph.split('@').join(part);
  const rows = [
    table,
    ['---', '---', '---'],
    ...[1, 2, 3].map((n) => [`A${n}`, `${n + index}.5`, `${7 * n}`]),
  ];
  const blocks = [
    filled(paragraphs[0], '[^1]'),
    `## ${sections[0]}`,
    filled(paragraphs[1], `$${INLINE_FORMULAS[index]}$`),
    `$$\n${DISPLAYED_FORMULAS[index]}\n$$`,
    `![${alt}](${name}.png)`,
    `## ${sections[1]}`,
    paragraphs[2],
    fence(2 * index),
    items.map((item) => `- ${item}`).join('\n'),
    fence(2 * index + 1),
    `## ${sections[2]}`,
    rows.map((cells) => `| ${cells.join(' | ')} |`).join('\n'),
    filled(paragraphs[3], `~~${oldPrice}~~`),
    filled(paragraphs[4], '[^2]'),
    ...notes.map((note, at) => `[^${at + 1}]: ${note}`),
  ];
  return { name, title, body: `${blocks.join('\n\n')}\n` };
}

export const ARTICLES: Article[] = WORDINGS.map(articleOf);
