import { writeFileSync } from 'node:fs';
import { CONFIG_SCHEMA_FILE, generateConfigSchema } from './config-schema.ts';
import { REFERENCE_FILE, generateRuleReference } from './rule-reference.ts';

writeFileSync(REFERENCE_FILE, await generateRuleReference());
writeFileSync(CONFIG_SCHEMA_FILE, await generateConfigSchema());
