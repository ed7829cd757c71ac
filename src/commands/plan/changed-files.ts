// Finds the changed files that affect the build output but are not rendered as plain objects.
import { basename, relative, sep } from 'node:path';
import { jsonEqual, type JsonObject } from '../../core/json.ts';
import type { Source } from '../../lang/yaml/source.ts';
import { isKustomization } from '../../workspace/walk.ts';
import type { Renderer } from '../../render/renderer.ts';

export const BUILD_HINT = 'plan from what is built: kustomize build OVERLAY | fleetgate plan -';
export const RENDER_HINT = 'plan from what is rendered: helm template CHART | fleetgate plan -';

/** A file that makes the plan incomplete. */
export interface UnevaluatedFile {
  readonly source: Source;
  readonly reason: string;
}

/** One version of the files. */
export interface SourceTree {
  readonly renderer: Renderer;
  /** The files from which at least one object was read, and nothing was omitted. */
  readonly readSources: ReadonlySet<Source>;
}

/** Matches a reference to a values file in an Argo CD object or a kustomization. */
const READS_VALUE_FILES = /\b(?:valueFiles|valuesFiles?|additionalValuesFiles)\b|\bgit["']?:[^]*\bfiles["']?:/;

/** With no `oldTree`, any chart and any input of a generator may have changed. */
export function findUnevaluatedChanges(newTree: SourceTree, oldTree: SourceTree | undefined): UnevaluatedFile[] {
  const [newFiles, oldFiles] = [indexByPath(newTree), indexByPath(oldTree)];
  const hasValueFiles = [...newFiles.values(), ...oldFiles.values()].some(({ text }) => READS_VALUE_FILES.test(text));
  return [...new Set([...newFiles.keys(), ...oldFiles.keys()])].flatMap((path): UnevaluatedFile | [] => {
    const [newFile, oldFile] = [newFiles.get(path), oldFiles.get(path)];
    const [source, tree] = newFile ? [newFile, newTree] : [oldFile, oldTree];
    if (!source || !tree) return [];
    let reason: string | undefined;
    if (basename(path) === 'Chart.yaml') {
      const isSame =
        newFile &&
        oldFile &&
        newTree.renderer.computeChartDigest(newFile) === oldTree?.renderer.computeChartDigest(oldFile);
      reason = isSame
        ? undefined
        : `its chart ${oldTree ? 'has' : 'may have'} changed, and is not rendered; ${RENDER_HINT}`;
    } else if (!oldTree) reason = tree.renderer.getRole(source).applyMode && describeChange(source, tree, false);
    else if (newFile?.text === oldFile?.text) return [];
    else if (source.origin === 'context') reason = `it is a changed base outside the given paths; ${BUILD_HINT}`;
    else if (isKustomization(path))
      reason = describeBuildChange(getUnevaluatedSettings(oldFile, oldTree), getUnevaluatedSettings(newFile, newTree));
    else reason = describeChange(source, tree, hasValueFiles && !isToolConfig(path));
    return reason === undefined ? [] : { source, reason };
  });
}

/** Returns the files and the bases that they include, by their paths from the first root. */
function indexByPath(tree: SourceTree | undefined): Map<string, Source> {
  if (!tree) return new Map();
  const { sources, roots } = tree.renderer.files;
  const files = sources.filter(({ path }) => path !== '');
  const bases = files.flatMap((source) => tree.renderer.builds.findBySource(source)?.externalSources ?? []);
  const getKey = ({ path }: Source): string => {
    const index = Math.max(
      roots.findIndex((root) => path === root || path.startsWith(root + sep)),
      0,
    );
    return `${index}/${relative(roots[index] ?? '', path) || (isKustomization(path) ? basename(path) : '')}`;
  };
  return new Map([...files, ...bases].map((source) => [getKey(source), source]));
}

function describeChange(
  source: Source,
  { renderer, readSources }: SourceTree,
  mayBeValues: boolean,
): string | undefined {
  const { is: role, applyMode } = renderer.getRole(source);
  // The note for the chart covers its templates.
  if (role === 'template') return undefined;
  if (applyMode) return `it is an input of a PolicyGenerator, which is not run; ${BUILD_HINT}`;
  if (role !== 'manifest')
    return `it has changed, and kustomize uses it as ${role === 'patch' ? 'a patch' : 'data'}; ${BUILD_HINT}`;
  if (readSources.has(source)) return undefined;
  if (/^[\s{-]*["']?apiVersion["']?\s*:/m.test(source.text))
    return 'it has changed, and is a template or is not valid YAML';
  return mayBeValues ? 'it has changed, and may be a values file of an Application or a chart' : undefined;
}

function getUnevaluatedSettings(source: Source | undefined, tree: SourceTree | undefined): JsonObject {
  return (source && tree?.renderer.builds.findBySource(source)?.unevaluatedSettings) ?? {};
}

function describeBuildChange(oldSettings: JsonObject, newSettings: JsonObject): string | undefined {
  const key = Object.keys({ ...oldSettings, ...newSettings }).find(
    (name) => !jsonEqual(oldSettings[name], newSettings[name]),
  );
  return key && `its ${key} has changed, and is not evaluated; ${BUILD_HINT}`;
}

function isToolConfig(path: string): boolean {
  return /(?:^|[\\/])(?:\.[^.\\/]|(?:fleetgate\.ya?ml|package(?:-lock)?\.json|renovate\.json)$)/.test(path);
}
