// Validates the files that a PolicyGenerator references, reading them as the plugin does.
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { asWarning, invalid, notFound, required, restingOn, type Finding } from '../../core/finding.ts';
import { isObject, getListAt, stringAt, type JsonObject } from '../../core/json.ts';
import { Path } from '../../core/path.ts';
import { formatReleaseRange } from '../../core/release.ts';
import { defineRule } from '../../core/rule.ts';
import type { GeneratorFiles } from '../../core/source-facts.ts';
import { didYouMean, quote } from '../../core/text.ts';
import { ACM } from '../../kinds/acm-release.ts';
import {
  listPlacementParentPaths,
  listPlacementOptions,
  listPlacedSubjects,
  type PlacementOption,
} from '../../render/policy-generator/placements.ts';
import { POLICY, POLICY_GROUP } from '../../kinds/policy.ts';
import { sourceFacts } from './subject.ts';

const NAMESPACE_PATH = Path.of('policyDefaults', 'namespace');
/** OpenShift's zero touch provisioning extracts this directory from an image, so repositories often omit it. */
const ZTP_DIRECTORY = 'source-crs';
const IDENTITY_FIELDS = [['apiVersion'], ['kind'], ['metadata', 'name']];

export const generatorPaths = defineRule({
  id: 'check/generator-paths',
  summary: 'The files that a PolicyGenerator names must exist, and contain input that the plugin can use.',
  why: 'The plugin fails on any other file, and the whole kustomize build fails.',
  subject: sourceFacts,
  check: ({ generatorFiles }, _at, { object }) =>
    generatorFiles ? new PathValidator(object, generatorFiles).validate() : [],
});

class PathValidator {
  /** The missing files and directories reported so far. Each is reported once. */
  readonly #missingPaths = new Set<string>();
  readonly #generator: JsonObject;
  readonly #files: GeneratorFiles;

  constructor(generator: JsonObject, files: GeneratorFiles) {
    this.#generator = generator;
    this.#files = files;
  }

  validate(): Finding[] {
    const generator = this.#generator;
    const used = new Set(listPlacedSubjects(generator).map(({ option }) => option?.at.toString()));
    const findings = [
      ...getListAt(generator, 'policies').flatMap((policy, index) =>
        getListAt(policy, 'manifests').flatMap((manifest, manifestIndex) =>
          this.#validateManifest(manifest, Path.of('policies', index, 'manifests', manifestIndex)),
        ),
      ),
      ...listPlacementParentPaths(generator)
        .flatMap((at) => listPlacementOptions(generator, at).filter(({ valueType }) => valueType === 'path'))
        .flatMap(
          (option) =>
            this.#validateExistence(stringAt(option.value), option.at) ??
            (used.has(option.at.toString()) ? this.#validatePlacement(option) : []),
        ),
    ];
    return this.#files.isRun ? findings : findings.map(asWarning);
  }

  #validateManifest(manifest: unknown, item: Path): Finding[] {
    const [path, schema] = [stringAt(manifest, 'path'), stringAt(manifest, 'openapi', 'path')];
    const [at, schemaAt] = [item.child('path'), item.child('openapi', 'path')];
    return [
      ...(this.#validateExistence(path, at) ??
        this.#validateContainment(path, at) ??
        this.#validateContent(manifest, path, item)),
      ...(this.#validateExistence(schema, schemaAt) ?? this.#validateContainment(schema, schemaAt) ?? []),
    ];
  }

  /**
   * Returns undefined if `path` exists, otherwise its findings. A missing path is only a warning, since a pipeline may
   * create it before the build.
   */
  #validateExistence(path: string, at: Path): Finding[] | undefined {
    if (path === '' || this.#files.hasPlaceholder(path)) return [];
    let missingPath = resolve(this.#files.directory, path);
    if (this.#files.exists(missingPath)) return undefined;
    while (!this.#files.exists(dirname(missingPath))) missingPath = dirname(missingPath);
    if (basename(missingPath) === ZTP_DIRECTORY || this.#missingPaths.size === this.#missingPaths.add(missingPath).size)
      return [];
    const baseDescription = this.#files.isRun
      ? 'the kustomization that runs the generator'
      : "the generator's directory";
    const remediation = `there is no ${quote(relative(this.#files.directory, missingPath))}, starting from ${baseDescription}`;
    return [
      asWarning(
        notFound(
          at,
          path,
          remediation + didYouMean(basename(missingPath), this.#files.listNames(dirname(missingPath))),
        ),
      ),
    ];
  }

  #validateContainment(path: string, at: Path): Finding[] | undefined {
    const relativePath = relative(
      this.#files.directory,
      this.#files.resolveLinks(resolve(this.#files.directory, path)),
    );
    if (!this.#files.isRun || (relativePath !== '' && relativePath.split(sep)[0] !== '..')) return undefined;
    const remediation =
      "the plugin reads only paths inside the kustomization's directory; move it there, or name a subdirectory with a kustomization that includes it";
    return [invalid(at, path, remediation)];
  }

  #validateContent(manifest: unknown, path: string, item: Path): Finding[] {
    const absolutePath = resolve(this.#files.directory, path);
    const directoryFiles = this.#files.listManifestFiles(absolutePath);
    const isDirectory = directoryFiles !== undefined;
    const files = (directoryFiles ?? [absolutePath]).map((filePath) => ({
      name: isDirectory ? basename(filePath) : '',
      values: this.#files.getDocuments(filePath),
    }));
    const findings = files.flatMap(({ name, values }) => {
      const isEmpty = values?.length === 0 && !isDirectory;
      const documentError = isEmpty
        ? 'is empty; remove this manifest'
        : values?.map(getWrappingError).find((error) => error !== undefined);
      return documentError === undefined
        ? []
        : invalid(item.child('path'), path, `${name ? quote(name) : 'the file'} ${documentError}`);
    });
    const documents = files.flatMap(({ values = [] }) => values);
    if (documents.some(isObjectTemplateList)) {
      const message = `a manifest with only object-templates fails ${formatReleaseRange(ACM, { before: '5.1' })}; for an older plugin use object-templates-raw`;
      findings.push(asWarning(invalid(item.child('path'), path, message)));
    }
    if (documents.length < 2) return findings;
    const remediation =
      'the path has several objects, so a patch needs apiVersion, kind and metadata.name to say which it is for';
    return findings.concat(
      getListAt(manifest, 'patches').flatMap((patch, index) => {
        const field = IDENTITY_FIELDS.find((identityField) => stringAt(patch, ...identityField) === '');
        return field ? required(item.child('patches', index, ...field), remediation) : [];
      }),
    );
  }

  #validatePlacement({ kind: { kind }, value, at }: PlacementOption): Finding[] {
    const values = this.#files.getDocuments(resolve(this.#files.directory, stringAt(value)));
    if (!values) return [];
    const placement = values.find((document) => stringAt(document, 'kind') === kind);
    if (!placement) return [invalid(at, value, `the file has no ${kind}; name one that has`)];
    const namespace = stringAt(this.#generator, ...NAMESPACE_PATH.segments);
    const placementNamespace = stringAt(placement, 'metadata', 'namespace');
    if (placementNamespace === namespace || namespace === '' || this.#files.hasPlaceholder(placementNamespace))
      return [];
    const remediation = `the ${kind} in the file must be in the policies' namespace; set its metadata.namespace to ${quote(namespace)}`;
    return [restingOn(invalid(at, value, remediation), NAMESPACE_PATH)];
  }
}

function isObjectTemplateList(value: unknown): boolean {
  return isObject(value) && value.kind === undefined && Array.isArray(value['object-templates']);
}

/** Returns the reason why the plugin cannot wrap the document `value` in a Policy, or undefined if it can. */
function getWrappingError(value: unknown): string | undefined {
  if (isObjectTemplateList(value) || (isObject(value) && typeof value['object-templates-raw'] === 'string'))
    return undefined;
  const [apiVersion, kind] = [stringAt(value, 'apiVersion'), stringAt(value, 'kind')];
  if (apiVersion === '' || kind === '')
    return 'has a document with no apiVersion or no kind; give it both, or remove it';
  return kind === POLICY.kind && apiVersion.startsWith(POLICY_GROUP)
    ? "has a Policy, which the plugin cannot wrap in another; list it under the kustomization's resources"
    : undefined;
}
