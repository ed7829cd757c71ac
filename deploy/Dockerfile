# From the repository's root: docker build -f deploy/Dockerfile -t YOUR_IMAGE .
ARG BASE_IMAGE=node:26-slim

FROM $BASE_IMAGE AS build
# npm reads this from the environment. If it is unset, npm uses the public registry.
ARG npm_config_registry
USER 0
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run bundle && npm prune --omit=dev --ignore-scripts --no-audit --no-fund && chmod a+r package.json

FROM $BASE_IMAGE
WORKDIR /app
COPY --from=build /src/package.json ./
COPY --from=build /src/node_modules node_modules
COPY --from=build /src/dist dist
# A numeric UID, so that the kubelet can verify runAsNonRoot. Root owns the files, and nothing is written at run time.
USER 65532:0
EXPOSE 8443 8080
ENTRYPOINT ["node", "/app/dist/fleetgate.js"]
CMD ["--help"]
