// `npm start`: runs `fleetgate serve` with the example state and any extra flags, and prints a sample request.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { stringAt } from '../src/core/json.ts';
import { quoteShellArgument } from '../src/core/text.ts';

const flags = process.argv.slice(2);
const { values } = parseArgs({
  args: flags,
  strict: false,
  options: { 'cert-dir': { type: 'string', default: 'certs' } },
});
const stateFlags = 'kubeconfig' in values ? [] : ['--state', 'examples/state.yaml'];
const server = spawn(process.execPath, ['dist/fleetgate.js', 'serve', ...stateFlags, ...flags], {
  stdio: ['ignore', 'pipe', 'inherit'],
});

for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => server.kill(signal));
server.on('close', (status) => (process.exitCode = status ?? 1));

createInterface({ input: server.stdout }).on('line', (line) => {
  console.log(line);
  if (!line.includes('"msg":"ready"')) return;
  const caPath = quoteShellArgument(`${String(values['cert-dir'])}/ca.crt`);
  const url = stringAt(JSON.parse(line), 'url');
  console.log('\nTry a KubeFedConfig with a misspelled scope:\n');
  console.log(
    `  curl --cacert ${caPath} -H 'content-type: application/json' -d @examples/review.json ${url}/validate\n`,
  );
});
