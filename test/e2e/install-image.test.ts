import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { dirname, delimiter, join } from 'node:path';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { sendHttpsRequest } from '../support/https.ts';
import { DEPLOY_DIRECTORY } from '../support/installation.ts';
import { startFleetgate } from '../support/fleetgate.ts';
import { findFreePort, Program, runProgram, createTempDirectory } from '../support/processes.ts';
import { createAdmissionReview, createNamedHooks, createMachineWithHooks } from '../support/reviews.ts';

const REPOSITORY = dirname(DEPLOY_DIRECTORY);
const readNonCommentLines = (file) => readFileSync(join(REPOSITORY, file), 'utf8').match(/^[^#\n].*/gm)!;

/**
 * Executes the Dockerfile on this Node.js with a directory per stage, and returns the last stage. Requires the npm
 * registry or cache.
 */
async function runDockerfile(buildArgs: Record<string, string> = {}) {
  const context = createTempDirectory();
  const [excludePattern, ...includePatterns] = readNonCommentLines('.dockerignore');
  expect(excludePattern).toBe('*');
  for (const path of includePatterns.map((line) => line.slice(1)))
    cpSync(join(REPOSITORY, path), join(context, path), { recursive: true });

  const env = { PATH: dirname(process.execPath) + delimiter + process.env.PATH, npm_config_prefer_offline: 'true' };
  const stages = {};
  const args: Record<string, string | undefined> = {};
  let stage: any;
  for (const line of readNonCommentLines('deploy/Dockerfile')) {
    const [instruction, ...operands] = line.split(' ');
    if (instruction === 'ARG') {
      const [name, value] = operands[0].split('=');
      args[name] = buildArgs[name] ?? value ?? process.env[name];
    } else if (instruction === 'FROM') {
      stage = stages[`--from=${operands[2]}`] = {
        FROM: args[operands[0].slice(1)],
        root: realpathSync(createTempDirectory()),
      };
    } else if (instruction === 'WORKDIR') {
      mkdirSync((stage.cwd = join(stage.root, operands[0])));
    } else if (instruction === 'COPY') {
      const from = operands[0] in stages ? stages[operands.shift()!].root : context;
      const target = operands.pop()!;
      for (const source of operands) {
        const name = target.endsWith('/') ? source.split('/').at(-1)! : '';
        cpSync(join(from, source), join(stage.cwd, target, name), { recursive: true, verbatimSymlinks: true });
      }
    } else if (instruction === 'RUN') {
      const { status, stdout, stderr } = await runProgram('sh', ['-c', operands.join(' ')], {
        cwd: stage.cwd,
        env: { ...env, ...args },
      });
      expect(status, stdout + stderr).toBe(0);
    } else {
      stage[instruction] = operands.join(' ');
    }
  }
  return stage;
}

describe("the Dockerfile's steps, outside a container", () => {
  let image;
  beforeAll(async () => void (image = await runDockerfile()), 600_000);

  it('produce Node 26, a numeric user that is not root, and no development tools', () => {
    expect(image).toMatchObject({
      FROM: expect.stringMatching(/^node:26\b/),
      USER: expect.stringMatching(/^[1-9]\d*:0$/),
    });
    expect(['fastify', 'esbuild'].map((name) => existsSync(join(image.cwd, 'node_modules', name)))).toEqual([
      true,
      false,
    ]);
  });

  it('use the npm mirror from a build argument', async () => {
    const mirror = createServer((_, response) => response.writeHead(404).end()).listen(
      await findFreePort(),
      '127.0.0.1',
    );
    await once(mirror, 'listening');
    const url = `http://127.0.0.1:${(mirror.address() as AddressInfo).port}/`;
    // With a populated cache, npm would not request the packages.
    vi.stubEnv('npm_config_cache', createTempDirectory());
    await expect(runDockerfile({ npm_config_registry: url })).rejects.toThrow(url);
    vi.unstubAllEnvs();
    mirror.close();
  });

  it('produce a server that runs on a read-only file system and loads a module relative to its config', async () => {
    const issuer = await startFleetgate();
    await issuer.stop();
    cpSync(join(REPOSITORY, 'examples/own-rules'), join(image.cwd, 'config'), { recursive: true });

    // Node's permission model emulates a read-only file system. Its flags differ by version.
    const isSupportedFlag = (flag) => process.allowedNodeEnvironmentFlags.has(flag);
    const readOnlyFlags = [
      ['--permission', '--experimental-permission'].find(isSupportedFlag)!,
      ...['--allow-net'].filter(isSupportedFlag),
    ];
    const [, entry] = JSON.parse(image.ENTRYPOINT);
    const [port, opsPort] = [await findFreePort(), await findFreePort()];
    const server = new Program(process.execPath, [
      ...[
        ...readOnlyFlags,
        '--allow-worker',
        '--allow-fs-read=*',
        join(image.root, entry),
        'serve',
        `--port=${port}`,
        `--ops-port=${opsPort}`,
      ],
      ...[`--cert-dir=${issuer.certDir}`, `--config=${image.cwd}/config/fleetgate.yaml`],
      `--state=${join(REPOSITORY, 'examples/state.yaml')}`,
    ]);
    await server.waitUntil(
      'the server to be ready',
      async () => (await fetch(`http://127.0.0.1:${opsPort}/readyz`)).ok,
    );

    const ca = readFileSync(join(issuer.certDir, 'ca.crt'));
    const request = { method: 'POST', headers: { 'content-type': 'application/json' }, ca };
    const sendReview = async (object) =>
      (
        await sendHttpsRequest(
          `https://127.0.0.1:${port}/validate`,
          request,
          JSON.stringify(createAdmissionReview(object)),
        )
      ).text;
    expect(await sendReview(createMachineWithHooks(createNamedHooks('drain', 'drain')))).toContain(
      'machine-api/unique-hook-names',
    );
    const deployment = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'a', namespace: 'b' } };
    expect(await sendReview(deployment)).toContain('billing/cost-centre');
    expect((await server.kill('SIGTERM')).status).toBe(0);
  });
});
