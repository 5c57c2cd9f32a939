export type { Metrics } from './actions/host.ts';
export type { QueryReport } from './checks/findings.ts';
export {
  type Actions,
  assert,
  click,
  clickNext,
  cross,
  defineAction,
  delay,
  dragSlider,
  dropDownSelect,
  exeScript,
  if_,
  loadMore,
  loop,
  oauthSign,
  paginate,
  parallel,
  randomDelay,
  screenshot,
  snapshot,
  submit,
  submitForm,
  textInput,
  try_,
  visit,
  waitFor,
  wget,
} from './language/action-builders.ts';
export {
  A,
  allPages,
  column,
  defineFunction,
  mustHaveTitle,
  page,
  S,
  secret,
  template,
} from './language/expression-builders.ts';
export type { Expr } from './language/expression-types.ts';
export { from, fromCollection, fromCsv, fromJsonl, fromSql, type Query } from './language/query.ts';
export { QueryError } from './plan/errors.ts';
export type { QueryPlan } from './plan/plan.ts';
