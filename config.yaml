# The Home Assistant add-on. It stands here because the Supervisor builds from this file's folder.
name: Homewatt
slug: homewatt
version: "0.1.0"
description: Exact bills, plain answers, and plans for your devices that you approve.
arch: [aarch64, amd64]
homeassistant: "2026.2.0"
homeassistant_api: true
ingress: true
ingress_port: 8000
ingress_stream: true # or an upload could be 16 MB at most
panel_icon: mdi:home-lightning-bolt
panel_admin: false # Homewatt itself admits only administrators and `people`
ports:
  8000/tcp: null
ports_description:
  8000/tcp: The API, for programs that hold a token. The page does not need it.
backup: cold # so that the database and the files beside it agree
timeout: 30
environment:
  HOMEWATT_ADD_ON_OPTIONS: /data/options.json
options:
  people: []
  settings: []
schema:
  people: [str]
  settings:
    - name: match(^(HOMEWATT_[A-Z0-9_]+|[A-Z_]+_API_KEY)$)
      value: password
