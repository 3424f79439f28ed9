# One guide, with its event log in PostgreSQL. docs/installing.md has the steps.
services:
  nextstop:
    build: .
    command:
      - serve
      - ${GUIDE:?Name the guide}
      - --host=0.0.0.0
      - --workers=2
      - --allow-host=${PUBLIC_HOST:?Give the name that visitors use, such as guide.example.org, or else localhost}
      # Only this machine reaches the port, and the container sees it under one of these addresses.
      - --trust-proxy=127.0.0.1
      - --trust-proxy=10.0.0.0/8
      - --trust-proxy=172.16.0.0/12
      - --trust-proxy=192.168.0.0/16
    environment:
      NEXTSTOP_API_KEY: ${NEXTSTOP_API_KEY:?Choose the key of the operator}
      NEXTSTOP_DATABASE: postgresql://nextstop@postgres/nextstop
      PGPASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    ports:
      - 127.0.0.1:8000:8000 # this machine alone; put a proxy with TLS before it, as nginx.conf does
    volumes:
      - guides:/guides
    init: true
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 2m
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: nextstop
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    volumes:
      - log:/var/lib/postgresql/data
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "nextstop"]
      interval: 2s
      retries: 30

volumes:
  guides:
  log:
