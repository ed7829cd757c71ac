// A scripted $EDITOR: posts the buffer to the test's server (see edit.ts) and saves the response body.
import { readFileSync, writeFileSync } from 'node:fs';
import { argv } from 'node:process';

const [url, file] = argv.slice(2);
const response = await globalThis.fetch(url, { method: 'POST', body: readFileSync(file) });
writeFileSync(file, await response.text());
