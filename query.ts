export { type QueryRun, type RunOptions, runQuery } from './shared/hosts/local/local-query.ts';
export * from './shared/query/index.ts';
