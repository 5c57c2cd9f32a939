/** Each thread optimises the same code anew, which at V8's own thresholds is a quarter of a short crawl's CPU time. */
export const OPTIMISE_LATE = '--invocation-count-for-turbofan=40000 --invocation-count-for-osr=20000';
