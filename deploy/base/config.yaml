# After each change, run: fleetgate manifests --config THIS_FILE --update deploy
{}
