# One image for a game's servers and its lobby. From the module's root:
#
#   docker build -f deploy/Dockerfile -t game --build-arg GAME=./games/soldier .
#   docker run --stop-timeout 330 -p 7777:7777 -p 7777:7777/udp game \
#     serve --listen :7777 --advertise play.example --drain 5m

FROM golang:1.26 AS build
# For a TypeScript page that has a package.json.
RUN apt-get update && apt-get install -y --no-install-recommends npm
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG GAME=./games/soldier
# Steam's library is loaded at run time, so a program that can use it is not static.
ENV CGO_ENABLED=0 GOFLAGS=-tags=nosteam
RUN go build -o /out/riposte github.com/riposte-net/riposte/cmd/riposte
RUN go run "$GAME" build --out /out/game --tags nosteam
RUN go run "$GAME" export /out/site

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /
USER 65532:65532
EXPOSE 7777/tcp 7777/udp
ENTRYPOINT ["/game"]
CMD ["serve", "--listen=:7777", "--log=json"]
