/** End to end, on one deployment of the synthesized stack, since bundling it takes a while. */
import './stack/functions.ts';
import './stack/drops.ts';
import './stack/crawls.ts';
import './stack/collections.ts';
import './stack/queries.ts';
import './stack/faults.ts';
import './stack/large-publish.ts';
