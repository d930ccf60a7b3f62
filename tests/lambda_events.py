"""Events in the shapes that API Gateway (payload format 2.0) and SQS hand to Lambda."""

import base64


def http_event(method, path, headers=None, body=b"", query=""):
    headers = {"host": "localhost", "x-forwarded-port": "443", "x-forwarded-proto": "https"} | {
        name.lower(): value for name, value in (headers or {}).items()
    }
    return {
        "version": "2.0",
        "routeKey": "$default",
        "rawPath": path,
        "rawQueryString": query,
        "headers": headers,
        "requestContext": {
            "accountId": "123456789012",
            "apiId": "api-id",
            "domainName": headers["host"],
            "http": {
                "method": method,
                "path": path,
                "protocol": "HTTP/1.1",
                "sourceIp": "192.0.2.1",
            },
            "requestId": "request-id",
            "routeKey": "$default",
            "stage": "$default",
        },
        "body": base64.b64encode(body).decode(),
        "isBase64Encoded": True,
    }


def sqs_event(queue_name, messages):
    """From messages as ReceiveMessage returns them."""
    records = [
        {
            "messageId": message["MessageId"],
            "receiptHandle": message["ReceiptHandle"],
            "body": message["Body"],
            "attributes": message["Attributes"],
            "messageAttributes": {},
            "md5OfBody": message["MD5OfBody"],
            "eventSource": "aws:sqs",
            "eventSourceARN": f"arn:aws:sqs:us-east-1:123456789012:{queue_name}",
            "awsRegion": "us-east-1",
        }
        for message in messages
    ]
    return {"Records": records}
