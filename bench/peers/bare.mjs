// The baseline: a default Fastify server that parses a review and allows it.
import { readFileSync } from 'node:fs';
import process from 'node:process';
import Fastify from 'fastify';

const [port, certDir] = process.argv.slice(2);
const https = { key: readFileSync(`${certDir}/tls.key`), cert: readFileSync(`${certDir}/tls.crt`) };
const app = Fastify({ https });
app.post('/:phase', ({ body: { apiVersion, kind, request } }, reply) => {
  reply.send({ apiVersion, kind, response: { uid: request.uid, allowed: true } });
});
await app.listen({ host: '127.0.0.1', port: Number(port) });
