import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import type { ControlPlane } from './control-plane.ts';
import type { Fleetgate } from './fleetgate.ts';
import { DEPLOY_DIRECTORY } from './installation.ts';
import { findFreePort, Program, createTempDirectory } from './processes.ts';
import { getToolPath } from './tools.ts';

interface AlertRules {
  readonly groups: { readonly rules: { expr: string; for?: string }[] }[];
}

/**
 * A Prometheus server with the shipped alert rules that scrapes an API server and replicas. Minutes in the rules become
 * seconds.
 */
export class Prometheus {
  readonly #program: Program;
  readonly #url: string;

  private constructor(program: Program, url: string) {
    this.#program = program;
    this.#url = url;
  }

  static async start(plane: ControlPlane, replicas: readonly Fleetgate[]): Promise<Prometheus> {
    const directory = createTempDirectory();
    const { spec } = load(readFileSync(join(DEPLOY_DIRECTORY, 'components/monitoring/alerts.yaml'), 'utf8')) as {
      spec: AlertRules;
    };
    for (const rule of spec.groups.flatMap(({ rules }) => rules)) {
      rule.expr = rule.expr.replace(/\b(\d+)m\b/g, '$1s');
      delete rule.for;
    }
    const { users } = JSON.parse(readFileSync(plane.kubeconfig, 'utf8')) as { users: [{ user: { token: string } }] };
    const config = {
      global: { scrape_interval: '1s', evaluation_interval: '200ms' },
      rule_files: ['rules.json'],
      scrape_configs: [
        { job_name: 'fleetgate', static_configs: [{ targets: replicas.map(({ opsUrl }) => new URL(opsUrl).host) }] },
        {
          job_name: 'apiserver',
          scheme: 'https',
          tls_config: { ca_file: plane.caFile },
          authorization: { credentials: users[0].user.token },
          static_configs: [{ targets: [new URL(plane.url).host] }],
          metric_relabel_configs: [
            { source_labels: ['__name__'], regex: 'apiserver_admission_webhook_.*', action: 'keep' },
          ],
        },
      ],
    };
    writeFileSync(join(directory, 'rules.json'), JSON.stringify(spec));
    writeFileSync(join(directory, 'config.json'), JSON.stringify(config));
    const address = `127.0.0.1:${await findFreePort()}`;
    const program = new Program(
      getToolPath('prometheus'),
      ['--config.file=config.json', `--web.listen-address=${address}`],
      {
        cwd: directory,
      },
    );
    const prometheus = new Prometheus(program, `http://${address}`);
    await program.waitUntil('Prometheus to be ready', async () => (await fetch(`http://${address}/-/ready`)).ok);
    return prometheus;
  }

  /** Returns the labels of each series in the instant query `expression`. */
  async query(expression: string): Promise<Record<string, string>[]> {
    const reply = await fetch(`${this.#url}/api/v1/query?query=${encodeURIComponent(expression)}`);
    const { data } = (await reply.json()) as { data: { result: { metric: Record<string, string> }[] } };
    return data.result.map(({ metric }) => metric);
  }

  /** Returns each firing alert's name, followed by its `name` or `problem` label if it has one. */
  async listFiringAlerts(): Promise<string[]> {
    const firing = await this.query('ALERTS{alertstate="firing"}');
    return firing.map(({ alertname, name, problem }) => [alertname, name ?? problem].join(' ').trim()).sort();
  }

  async stop(): Promise<void> {
    await this.#program.kill();
  }
}
