import { expect, test } from 'vitest';
import { KINDS } from '../../../src/kinds/index.ts';
import { KindRecognizer } from '../../../src/render/kind-recognizer.ts';
import { Renderer } from '../../../src/render/renderer.ts';
import { Placeholders } from '../../../src/render/unknown/placeholders.ts';
import { FileSet } from '../../../src/workspace/file-set.ts';
import { DISK, type FileSystem } from '../../../src/workspace/file-system.ts';
import { readSources } from '../../../src/workspace/files.ts';
import { readContext } from '../../../src/workspace/work-tree.ts';
import { Workspace } from '../../../src/workspace/workspace.ts';
import { createAwsMachineSet, createFixtureDirectory } from './support.ts';

const ROOT = '/absent-from-disk';

/** Returns a file system that has the files of `directory` under `ROOT`. */
function mountDirectory(directory: string): FileSystem {
  const toDiskPath = (path: string) => path.replace(ROOT, directory);
  return {
    readFile: (path) => DISK.readFile(toDiskPath(path)),
    listDirectory: (path) => DISK.listDirectory(toDiskPath(path)),
    getType: (path) => DISK.getType(toDiskPath(path)),
    resolveLinks: (path) => path,
  };
}

test('rendering reads files only through the FileSystem', async () => {
  const directory = createFixtureDirectory({
    '.git/HEAD': '',
    'base/set.yaml': createAwsMachineSet(),
    'base/patch.txt': { ...createAwsMachineSet(), spec: { replicas: 3 } },
    'base/kustomization.yaml': { resources: ['set.yaml'], patches: [{ path: 'patch.txt' }] },
    'overlay/kustomization.yaml': { resources: ['../base'], namePrefix: 'east-' },
  });
  const workspace = new Workspace(mountDirectory(directory));
  const paths = [`${ROOT}/base`];
  const { sources } = await readSources(workspace, paths);
  const files = new FileSet(
    workspace,
    paths,
    sources,
    readContext(workspace, sources, paths, () => false),
  );
  const options = { kinds: new KindRecognizer(KINDS), placeholders: new Placeholders(), namespace: undefined };
  const renderer = new Renderer(files, options);

  const outputs = sources.flatMap((source) => [...renderer.renderSource(source)]);
  expect(outputs).toMatchObject([{ is: 'object', sourceFacts: undefined }]);
  const [manifest] = outputs.filter((output) => output.is === 'object');
  expect(renderer.listBuiltObjects(manifest!, manifest!.type!.covered)).toMatchObject([
    { object: { metadata: { name: 'east-workers' } }, buildDirectory: `${ROOT}/overlay`, isPatched: true },
  ]);
});
