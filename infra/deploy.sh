#!/usr/bin/env bash
# Build the image, push it and deploy the template. Needs Docker and the AWS CLI, signed in.
# Usage: [SERVICES='analysis control'] infra/deploy.sh STACK [Parameter=value ...]
set -euo pipefail
stack=$1
shift
cd "$(dirname "$0")/.."

every_service=(router analysis knowledge control occupant eval)
read -ra chosen <<<"${SERVICES:-}"
for service in ${chosen[@]+"${chosen[@]}"}; do
  if [[ " ${every_service[*]} " != *" $service "* ]]; then
    echo "There is no service named $service. Choose from: ${every_service[*]}." >&2
    exit 2
  fi
done

account=$(aws sts get-caller-identity --query Account --output text)
repository=$(
  aws ecr describe-repositories --repository-names "$stack" \
    --query 'repositories[0].repositoryUri' --output text 2>/dev/null ||
    aws ecr create-repository --repository-name "$stack" --query repository.repositoryUri --output text
)
# Without a policy, the twelve functions would race to write one as they are made.
aws ecr get-repository-policy --repository-name "$stack" >/dev/null 2>&1 ||
  aws ecr set-repository-policy --repository-name "$stack" --policy-text '{
    "Version": "2012-10-17",
    "Statement": [{
      "Sid": "LambdaECRImageRetrievalPolicy",
      "Effect": "Allow",
      "Principal": {"Service": "lambda.amazonaws.com"},
      "Action": ["ecr:BatchGetImage", "ecr:GetDownloadUrlForLayer"],
      "Condition": {"StringLike": {"aws:sourceArn": "arn:*:lambda:*:'"$account"':function:*"}}
    }]
  }' >/dev/null
image="$repository:$(date -u +%Y%m%d%H%M%S)"
aws ecr get-login-password | docker login --username AWS --password-stdin "${repository%%/*}"
# Lambda takes a plain image, not an index with attestations.
docker build --platform linux/amd64 --provenance=false --target services -t "$image" .
docker push "$image"

# A parameter that is not given keeps its value, and so the other services keep their images.
parameter_of() { echo "$(tr a-z A-Z <<<"${1:0:1}")${1:1}ImageUri"; }
images=()
if ((${#chosen[@]})); then
  for service in "${chosen[@]}"; do images+=("$(parameter_of "$service")=$image"); done
else
  images+=("ImageUri=$image")
  for service in "${every_service[@]}"; do images+=("$(parameter_of "$service")="); done
fi

# The template is too long to be sent inline.
templates="$stack-$account-templates"
aws s3api head-bucket --bucket "$templates" >/dev/null 2>&1 || aws s3 mb "s3://$templates"
aws cloudformation deploy --stack-name "$stack" --template-file infra/template.json \
  --s3-bucket "$templates" --capabilities CAPABILITY_IAM --parameter-overrides "${images[@]}" "$@"
aws cloudformation describe-stacks --stack-name "$stack" --query 'Stacks[0].Outputs' --output table
echo "Make the first token with: make token STACK=$stack"
