# For development: LocalStack's free edition forgets its data when it restarts. Run `make up`.
name: homewatt

x-environment: &environment
  AWS_ACCESS_KEY_ID: test
  AWS_SECRET_ACCESS_KEY: test
  AWS_DEFAULT_REGION: us-east-1
  AWS_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"
  AWS_ENDPOINT_URL: http://localstack:4566
  HOMEWATT_BUCKET: homewatt-000000000000
  HOMEWATT_ALLOWED_HOSTS: gateway
  HOMEWATT_PUBLIC_URL: http://gateway:8000
  HOMEWATT_STORAGE_URL: http://127.0.0.1:4566
  HOMEWATT_OPENSEARCH_URL: http://opensearch:9200
  # These pass through from the shell. Any other setting goes in .env.
  ANTHROPIC_API_KEY:
  GEMINI_API_KEY:
  GOOGLE_API_KEY:
  OPENAI_API_KEY:
  HOMEWATT_OPEN_METEO_KEY:
  HOMEWATT_URDB_KEY:

x-image: &image
  image: homewatt
  pull_policy: never
  environment: *environment

x-service: &service
  <<: *image
  restart: unless-stopped
  env_file: [{ path: .env, required: false }]
  depends_on:
    resources: { condition: service_completed_successfully }
    opensearch: { condition: service_healthy }

services:
  router:
    <<: *service
    environment: { <<: *environment, HOMEWATT_SERVICE: router }
  analysis:
    <<: *service
    environment: { <<: *environment, HOMEWATT_SERVICE: analysis }
  knowledge:
    <<: *service
    environment: { <<: *environment, HOMEWATT_SERVICE: knowledge }
  control:
    <<: *service
    environment: { <<: *environment, HOMEWATT_SERVICE: control }
  occupant:
    <<: *service
    environment: { <<: *environment, HOMEWATT_SERVICE: occupant }
  eval:
    <<: *service
    environment: { <<: *environment, HOMEWATT_SERVICE: eval }

  gateway:
    <<: *image
    command: [python, -m, infra.gateway, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      router: { condition: service_healthy }
      analysis: { condition: service_healthy }
      knowledge: { condition: service_healthy }
      control: { condition: service_healthy }
      occupant: { condition: service_healthy }
      eval: { condition: service_healthy }

  resources:
    <<: *image
    build: { context: ., target: services }
    command: [python, -m, infra.demo, resources]
    healthcheck: { disable: true }
    depends_on:
      localstack: { condition: service_healthy }

  demo:
    <<: *image
    profiles: [demo]
    command: [python, -m, infra.demo, demo]
    healthcheck: { disable: true }

  localstack:
    image: localstack/localstack:4.14.0 # later images need an account
    environment:
      SERVICES: dynamodb,events,s3,sqs,stepfunctions,iam,sts,logs
      SQS_ENDPOINT_STRATEGY: dynamic
      DISABLE_EVENTS: "1"
    ports: ["127.0.0.1:4566:4566"] # for presigned uploads and downloads

  opensearch:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms512m -Xmx512m
    healthcheck:
      test: [CMD, curl, -fs, "http://127.0.0.1:9200/_cluster/health"]
      interval: 5s
      retries: 30
