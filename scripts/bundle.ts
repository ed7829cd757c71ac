import { globSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { collectLicenses } from './licenses.ts';

// All other packages are bundled, so that startup does not open hundreds of files.
const externalPackages = ['fastify', 'pino', 'selfsigned'];

for (const staleFile of globSync('dist/**/*.js')) rmSync(staleFile);
const { metafile } = await build({
  entryPoints: { fleetgate: 'src/cli/main.ts', index: 'src/index.ts', testing: 'src/testing.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  metafile: true,
  external: externalPackages,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node26',
  // Some bundled packages are CommonJS, and need `require` for Node's built-in modules.
  banner: {
    js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
  },
  plugins: [
    {
      name: 'kubeconfig-only',
      setup(bundler) {
        // KubeConfig imports every API type, and undici, for methods that we never call.
        bundler.onResolve({ filter: /^\.\/gen\/index\.js$|^undici$/ }, ({ path, importer }) =>
          importer.includes('client-node') ? { path, namespace: 'unused' } : undefined,
        );
        bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({
          contents: 'export let Agent, ProxyAgent, ServerConfiguration, createConfiguration;',
        }));
      },
    },
  ],
  logLevel: 'warning',
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', collectLicenses(metafile));
