// Lets a module import 'fleetgate' from a directory without node_modules, such as a mounted ConfigMap. Importing this
// file registers the hook, once per process.
import { registerHooks } from 'node:module';

registerHooks({
  resolve: (name, context, next) =>
    next(name, name === 'fleetgate' ? { ...context, parentURL: import.meta.url } : context),
});
