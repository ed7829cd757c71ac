// The functions available in a policy's templates: Go's builtins, Sprig 3.3, and ACM's go-template-utils.

/** Function names by argument count. `+` marks a variadic function. */
const NAMES_BY_ARITY = {
  '0': `hello now uuidv4`,
  '0+': `add addf all any cat coalesce concat dict dig getNodesWithExactRoles hasNodesWithExactRoles html js keys
    list print println quote seq skipObject squote tuple urlquery`,
  '1': `add1 add1f adler32sum ago atoi autoindent b32dec b32enc b64dec b64enc base base64dec base64enc bcrypt
    camelcase ceil clean compact deepCopy dir duration durationRound empty env expandenv ext fail first
    float64 floor fromClusterClaim fromJSON fromJson fromYAML fromYaml genPrivateKey getHostByName htmlDate
    initial initials int int64 isAbs kebabcase kindOf last len lookupClusterClaim lower mustCompact
    mustDeepCopy mustFirst mustFromJSON mustFromJson mustInitial mustLast mustRest mustReverse mustToJSON
    mustToJson mustToPrettyJson mustToRawJSON mustToRawJson mustUniq nospace not osBase osClean osDir osExt
    osIsAbs protect randAlpha randAlphaNum randAscii randBytes randNumeric regexQuoteMeta rest reverse semver
    sha1sum sha256sum sha512sum shuffle snakecase sortAlpha swapcase title toBool toDecimal toInt toJSON
    toJson toLiteral toPrettyJson toRawJSON toRawJson toString toStrings toYAML toYaml trim typeOf uniq
    unixEpoch until untitle upper urlJoin urlParse values`,
  '1+': `and biggest call default divf index max maxf merge mergeOverwrite min minf mul mulf mustMerge
    mustMergeOverwrite mustSlice mustWithout omit or pick pluck printf slice subf without`,
  '2': `abbrev append buildCustomCert chunk contains copyConfigMapData copySecretData date dateModify date_modify
    decryptAES deepEqual div encryptAES ge genCA get gt has hasKey hasPrefix hasSuffix htmlDateInZone htpasswd indent
    join kindIs le lt mod mustAppend mustChunk mustDateModify mustHas mustPrepend mustRegexFind mustRegexMatch
    mustToDate must_date_modify ne nindent prepend randInt regexFind regexMatch repeat semverCompare split
    splitList sub toDate trimAll trimPrefix trimSuffix trimall trunc typeIs typeIsLike unset wrap`,
  '2+': `eq round`,
  '3': `abbrevboth dateInZone date_in_zone fromConfigMap fromSecret genCAWithKey mustRegexFindAll
    mustRegexReplaceAll mustRegexReplaceAllLiteral mustRegexSplit plural regexFindAll regexReplaceAll
    regexReplaceAllLiteral regexSplit replace set splitn substr ternary untilStep wrapWith`,
  '4': `genSelfSignedCert`,
  '4+': `lookup`,
  '5': `derivePassword genSelfSignedCertWithKey genSignedCert`,
  '6': `genSignedCertWithKey`,
};

export interface Arity {
  readonly minCount: number;
  readonly isVariadic: boolean;
}

export const FUNCTIONS: ReadonlyMap<string, Arity> = new Map(
  Object.entries(NAMES_BY_ARITY).flatMap(([count, names]) =>
    names.split(/\s+/).map((name) => [name, { minCount: parseInt(count), isVariadic: count.endsWith('+') }] as const),
  ),
);

/** Go's builtins, and the functions of go-template-utils 6.3, which ACM 2.12 ships. */
const OLDEST_FUNCTIONS = new Set(
  `and call eq ge gt html index js le len lt ne not or print printf println urlquery
  add append atoi autoindent b64dec b64enc base64dec base64enc cat concat contains copyConfigMapData
  copySecretData date default dict dig div empty fromClusterClaim fromConfigMap fromJson fromSecret get
  getNodesWithExactRoles has hasKey hasNodesWithExactRoles hasPrefix hasSuffix htpasswd indent join list lookup
  lower merge mul mustAppend mustFromJson mustHas mustMerge mustPrepend mustRegexFind mustRegexFindAll
  mustRegexMatch mustSlice mustToDate mustToRawJson now prepend protect quote regexFind regexFindAll regexMatch
  regexQuoteMeta replace round semver semverCompare set slice split splitn sub substr ternary toBool toDate
  toInt toLiteral toRawJson trim trimAll trunc unset until untilStep upper`.split(/\s+/),
);

/** Added by go-template-utils 7.0, which the hub's propagator adopted one release after the managed cluster's controller. */
const VERSION_7_FUNCTIONS = new Set(
  `fail fromJSON fromYAML fromYaml keys mustFromJSON mustToJSON mustToJson mustToRawJSON sortAlpha splitList
  toJSON toJson toRawJSON toYAML toYaml values`.split(/\s+/),
);

/** Returns the first ACM release that has the function, or undefined if all supported releases have it or none does. */
export function getFunctionRelease(name: string, isHub: boolean): string | undefined {
  if (OLDEST_FUNCTIONS.has(name) || !FUNCTIONS.has(name) || name === 'env' || name === 'expandenv') return undefined;
  if (name === 'skipObject') return isHub ? undefined : '2.13';
  if (VERSION_7_FUNCTIONS.has(name)) return isHub ? '2.14' : '2.13';
  return name === 'lookupClusterClaim' && !isHub ? '2.15' : '2.16';
}
