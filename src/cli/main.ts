#!/usr/bin/env node
import { enableCompileCache } from 'node:module';
import { handleStdoutErrors } from './print.ts';
import { ERROR_EXIT_CODE, runCommandLine } from './program.ts';

enableCompileCache();
handleStdoutErrors(ERROR_EXIT_CODE);
// A command that aborts may leave sockets or timers open, which would keep the process alive.
if ((await runCommandLine(process.argv.slice(2))) === 'aborted') process.exit();
