export { type QueryRun, type RunOptions, runQuery } from './shared/hosts/local/local-query.ts';
export { pruneCache } from './shared/hosts/local/local-query-runs.ts';
export * from './shared/query/index.ts';
