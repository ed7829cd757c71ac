const throwNoSchemaError = (): never => {
  throw new Error('routes have no schemas: objects are read by the rules');
};

/**
 * Fastify's `schemaController`. Without one, Fastify loads its own Ajv and serializer, which is 20% of the startup
 * time.
 */
export const NO_SCHEMAS = {
  compilersFactory: { buildValidator: throwNoSchemaError, buildSerializer: throwNoSchemaError },
};
