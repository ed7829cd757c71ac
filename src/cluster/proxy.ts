import { BlockList, isIP } from 'node:net';
import { UserError } from '../core/errors.ts';
import type { ClusterEndpoint } from './cluster-config.ts';

const PROXY_SCHEMES = ['http:', 'https:', 'socks5:', 'socks5h:'];
const LOOPBACK_RANGES = ['127.0.0.0/8', '::1'];

/** Parses `text` as a proxy URL. The error omits `text`, which may contain a password. */
export function parseProxyUrl(text: string, description: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && PROXY_SCHEMES.includes(url.protocol)) return url;
  throw new UserError(`${description} must be a URL that starts with http://, https:// or socks5://`);
}

/** Returns `proxyUrl` if it is set, otherwise the proxy that Go would select from `env` for `server`. */
export function resolveProxyUrl({ server, proxyUrl }: ClusterEndpoint, env = process.env): URL | undefined {
  if (proxyUrl) return parseProxyUrl(proxyUrl, 'the proxy URL');
  const getVariable = (name: string): string => [env[name], env[name.toLowerCase()]].find(Boolean) ?? '';
  const { protocol, hostname, port } = new URL(server);
  const [name, defaultPort] = protocol === 'https:' ? ['HTTPS_PROXY', '443'] : ['HTTP_PROXY', '80'];
  const proxy = getVariable(name);
  if (proxy === '' || hostname === 'localhost') return undefined;
  const noProxyEntries = [...LOOPBACK_RANGES, ...getVariable('NO_PROXY').toLowerCase().split(',')];
  if (
    noProxyEntries.some((entry) => matchesNoProxyEntry(entry.trim(), stripIpv6Brackets(hostname), port || defaultPort))
  )
    return undefined;
  return parseProxyUrl(proxy.includes('://') ? proxy : `http://${proxy}`, name);
}

/**
 * Returns whether the NO_PROXY `entry` matches `host` and `port`. The npm parsers do not support CIDR ranges, by which
 * clusters are usually listed.
 */
function matchesNoProxyEntry(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, name = entry, entryPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (name === '' || entryPort !== port) return false;
  if (isIP(host)) return isInCidrRange(host, stripIpv6Brackets(name));
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : `.${host}`.endsWith(`.${domain}`);
}

function isInCidrRange(address: string, range: string): boolean {
  const [family, bits] = isIP(address) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  const [, network = range, prefix = bits] = /^(.*)\/(\d+)$/.exec(range) ?? [];
  if (isIP(network) !== isIP(address) || Number(prefix) > bits) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(prefix), family);
  return list.check(address, family);
}

/** Removes the brackets that enclose an IPv6 address in a URL. */
export const stripIpv6Brackets = (host: string): string => host.replace(/^\[|\]$/g, '');
