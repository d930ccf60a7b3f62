#!/usr/bin/env bash
# Build the image, push it and deploy the template. Needs Docker and the AWS CLI, signed in.
# Usage: infra/deploy.sh STACK [Parameter=value ...]
set -euo pipefail
stack=$1
shift
cd "$(dirname "$0")/.."

account=$(aws sts get-caller-identity --query Account --output text)
repository=$(
  aws ecr describe-repositories --repository-names "$stack" \
    --query 'repositories[0].repositoryUri' --output text 2>/dev/null ||
    aws ecr create-repository --repository-name "$stack" --query repository.repositoryUri --output text
)
image="$repository:$(date -u +%Y%m%d%H%M%S)"
aws ecr get-login-password | docker login --username AWS --password-stdin "${repository%%/*}"
# Lambda takes a plain image, not an index with attestations.
docker build --platform linux/amd64 --provenance=false -f infra/Dockerfile -t "$image" .
docker push "$image"

# The template is too long to be sent inline.
templates="$stack-$account-templates"
aws s3api head-bucket --bucket "$templates" >/dev/null 2>&1 || aws s3 mb "s3://$templates"
aws cloudformation deploy --stack-name "$stack" --template-file infra/template.json \
  --s3-bucket "$templates" --capabilities CAPABILITY_IAM --parameter-overrides "ImageUri=$image" "$@"
aws cloudformation describe-stacks --stack-name "$stack" --query 'Stacks[0].Outputs' --output table
echo "Make the first token with: .venv/bin/python -m homewatt.app.aws.first_token --stack $stack"
