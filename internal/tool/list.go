package tool

// Ops returns the operations, in the order of the help.
func Ops() []*Op {
	return []*Op{
		callersOp, refsOp, implsOp, calleesOp, pathOp, flowOp, showOp,
		searchOp, grepOp, mapOp, routesOp, servicesOp, depsOp, reviewOp, impactOp,
		statusOp, checkOp, indexOp, pullOp, exportCallsOp, exportFactsOp, exportMarkdownOp,
		setupOp, doctorOp, verifyOp, namesOp, endsOp, editedOp, sourceOp, revisionOp,
		inquireOp, manifestsOp, evidenceOp, reachOp,
	}
}

// MCPTools returns the tools that agents see.
func MCPTools() []*MCPTool {
	return []*MCPTool{callersTool, traceTool, showTool, searchTool, grepTool, mapTool, impactTool, statusTool}
}
