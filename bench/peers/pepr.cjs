// The hook rules as a Pepr module. The benchmark copies this beside an installation of Pepr.
const { Server } = require('node:net');
const process = require('node:process');
const { a, Capability, PeprModule } = require('pepr');

// Pepr has no setting for its address, and would listen on every interface.
const { listen } = Server.prototype;
Server.prototype.listen = function (port) {
  return listen.call(this, port, '127.0.0.1');
};

const hooks = new Capability({ name: 'hooks', description: 'Lifecycle hooks' });
hooks
  .When(a.GenericKind, { group: 'machine.openshift.io', version: 'v1beta1', kind: 'MachineSet' })
  .IsCreatedOrUpdated()
  .Validate((request) => {
    for (const stage of Object.values(request.Raw.spec.template.spec.lifecycleHooks ?? {})) {
      if (stage.some(({ name, owner }) => !name || !owner)) return request.Deny('a hook needs a name and an owner');
      if (new Set(stage.map(({ name }) => name)).size < stage.length) return request.Deny('duplicate hook name');
    }
    return request.Approve();
  });

const pepr = { uuid: 'bench', onError: 'reject', alwaysIgnore: { namespaces: [] } };
new PeprModule({ description: 'bench', pepr }, [hooks], { deferStart: true }).start(Number(process.argv[2]));
