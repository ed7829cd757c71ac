apiVersion: v2
name: fleetgate
description: Admission webhook for OpenShift's Machine API, KubeFed and Open Cluster Management
version: 0.1.0
