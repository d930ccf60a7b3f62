"""Adapters for AWS: DynamoDB, S3, EventBridge and SQS."""
