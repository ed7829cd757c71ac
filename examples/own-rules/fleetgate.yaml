customRules:
  - id: acme/instance-types
    message: use an instance type that we have reserved, m6i.xlarge or m6i.2xlarge
    subject: machine-spec
    schema:
      properties:
        providerSpec:
          properties:
            value:
              properties:
                instanceType: { enum: [m6i.xlarge, m6i.2xlarge] }
modules:
  - ./billing.mjs
