/** The topic classifier's accuracy on a university that it was not trained on: node scripts/discovery/webkb.ts WEBKB */
import {
  type Sample,
  sampleOf,
  topicJudge,
  trainTopic,
} from '../../shared/discovery/sites/topic-classifier.ts';
import { TopicWords } from '../../shared/discovery/words/topic-words.ts';
import { textOf } from '../../shared/page/inline/text-of.ts';
import { Random } from './random.ts';
import { readWebkb } from './webkb-pages.ts';

/** The four roles that work on this set usually keeps. Each role's name is its whole topic. */
const ROLES = ['course', 'faculty', 'project', 'student'];
const UNIVERSITIES = ['cornell', 'texas', 'washington', 'wisconsin'];
const TRAININGS = [
  { name: 'The topic word, and 600 unlabelled pages', pages: 600, labelled: 0 },
  { name: 'The same, 40 of them labelled', pages: 600, labelled: 40 },
  { name: '1,000 labelled pages', pages: 1000, labelled: 1000 },
];

const [folder] = process.argv.slice(2);
if (!folder) throw new Error('Usage: node scripts/discovery/webkb.ts WEBKB');
const topics = ROLES.map((role) => new TopicWords(role));
const pages = new Random('webkb').shuffled(
  Array.from(
    readWebkb(folder, (role) => ROLES.includes(role)),
    ({ role, university, dom }) => {
      const page = { title: '', text: textOf(dom) };
      return { role, university, samples: topics.map((words) => sampleOf(page, words)) };
    },
  ),
);

/** For each page of the university: whether the best of the four classifiers is right, and how many of them are. */
function test(
  university: string,
  training: (typeof TRAININGS)[number],
): { isRight: boolean; binary: number }[] {
  const others = pages.filter((page) => page.university !== university).slice(0, training.pages);
  const judges = ROLES.map((role, topic) => {
    const samples = others.map((page, at) => ({
      ...(page.samples[topic] as Sample),
      onTopic: at < training.labelled ? page.role === role : undefined,
    }));
    return topicJudge(trainTopic(samples).model);
  });
  return pages
    .filter((page) => page.university === university)
    .map(({ role, samples }) => {
      const odds = judges.map((judge, topic) => judge(samples[topic] as Sample));
      const binary =
        odds.filter((value, topic) => value > 0 === (ROLES[topic] === role)).length / ROLES.length;
      return { isRight: ROLES[odds.indexOf(Math.max(...odds))] === role, binary };
    });
}

const mean = (values: number[]): string => (values.reduce((a, b) => a + b) / values.length).toFixed(3);
console.log(
  `| Trained on | ${UNIVERSITIES.join(' | ')} | All | On or off the topic |\n|${' --- |'.repeat(7)}`,
);
for (const training of TRAININGS) {
  const results = UNIVERSITIES.map((university) => test(university, training));
  const accuracies = [...results, results.flat()].map((rows) =>
    mean(rows.map(({ isRight }) => Number(isRight))),
  );
  console.log(
    `| ${training.name} | ${accuracies.join(' | ')} | ${mean(results.flat().map(({ binary }) => binary))} |`,
  );
}
const tested = pages.filter(({ university }) => UNIVERSITIES.includes(university));
console.log(
  `${tested.length} pages; always saying "student" scores ${mean(tested.map(({ role }) => Number(role === 'student')))}`,
);
