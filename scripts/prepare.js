// Builds the package when npm installs it from Git. To get the build tools, npm first runs `npm install` in a temporary
// clone. With --global, which pre-commit uses, that install is global too, and needs two workarounds.
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { env } from 'node:process';

const runCommand = (command) => execSync(command, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();

// That install replaced fleetgate's target directory with a symlink to the clone, which is deleted later. Dependencies
// that npm had begun to unpack there would be lost: hence bundleDependencies in package.json.
if (env._PACOTE_NO_PREPARE_ && env.npm_config_global === 'true') {
  const installed = join(runCommand('npm root --global'), 'fleetgate');
  if (existsSync(installed) && realpathSync(installed) === realpathSync('.')) {
    unlinkSync(installed);
    mkdirSync(installed);
  }
}
// A global install omits devDependencies.
if (!existsSync('node_modules/esbuild')) runCommand('npm ci --global=false --include=dev --ignore-scripts');
execSync('npm run --global=false build', { stdio: 'inherit' });
