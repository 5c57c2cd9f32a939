import { enableCompileCache, flushCompileCache } from 'node:module';

// A thread is ended from outside, so it never gets to save its compiled code at exit.
enableCompileCache();
const { analysePage } = await import('./analysis.ts');
flushCompileCache();

export default analysePage;
