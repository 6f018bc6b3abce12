// Protogen writes the Go for swords.proto without protoc. Run it with go generate ./games/swords.
package main

import (
	"context"
	"errors"
	"log"
	"os"

	"github.com/bufbuild/protocompile"
	gengo "google.golang.org/protobuf/cmd/protoc-gen-go/internal_gengo"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"
)

// The paths are from the game's folder.
const source, target = "swords.proto", "internal/gateway/swordspb/swords.pb.go"

func main() {
	code, err := generate(context.Background())
	if err == nil {
		err = os.WriteFile(target, []byte(code), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate(ctx context.Context) (string, error) {
	compiler := protocompile.Compiler{Resolver: &protocompile.SourceResolver{}}
	files, err := compiler.Compile(ctx, source)
	if err != nil {
		return "", err
	}
	plugin, err := protogen.Options{}.New(&pluginpb.CodeGeneratorRequest{
		FileToGenerate: []string{source},
		ProtoFile:      []*descriptorpb.FileDescriptorProto{protodesc.ToFileDescriptorProto(files[0])},
	})
	if err != nil {
		return "", err
	}
	gengo.GenerateFile(plugin, plugin.Files[0])
	response := plugin.Response()
	if response.Error != nil {
		return "", errors.New(response.GetError())
	}
	return response.GetFile()[0].GetContent(), nil
}
